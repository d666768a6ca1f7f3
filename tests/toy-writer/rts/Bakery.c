#define announce(what) relay(0, what)

static void relay(int unused, EventTypeNum what) { postBare(what); }

void bake(Capability *cap, Baker *baker)
{
    announce(EVENT_RING);
    traceEventStopThread(cap, baker, baker->why_blocked + 6);
}
