#define traceWeight(cap, gross, net) traceWeight_(cap, gross, net)
#define traceOven(cap, what, which) postOven(cap, what, which, 0)

INLINE_HEADER void traceLight(Capability *cap, OvenId lit) { traceOven(cap, EVENT_LIGHT, lit); }

INLINE_HEADER void traceEventStopThread(Capability *cap, OvenId paused, StgWord why)
{
    postOven(cap, EVENT_PAUSE, paused, why);
}
