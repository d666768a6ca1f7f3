#define announce(what) relay(0, what)

static void relay(int unused, EventTypeNum what)
{
    ACQUIRE_LOCK_ALWAYS(&door);
    postBare(what);
    RELEASE_LOCK_ALWAYS(&door);
}

void bake(Capability *cap, Baker *baker, Loaf *loaf)
{
    announce(EVENT_RING);
    traceLight(cap, loaf->oven);
    traceEventStopThread(cap, loaf->oven, baker->why_blocked + 6);
    postLabel(loaf);
    postTray(loaf);
    postMenu(baker->count, baker->dishes);
}

static void tick(void)
{
    traceWeight(scales.cap, scales.gross_grams, scales.net_grams);
#if defined(THREADED_RTS)
    flushEventLog();
#endif
}

void open(void) { start(); addOven(1); initTicker(10, tick); whenWarm(bake); finish(); }

Entry entries[] = { open };
