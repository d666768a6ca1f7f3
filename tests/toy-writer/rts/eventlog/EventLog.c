typedef struct { char *pos, *mark, *first, *last; } EventsBuf;
static EventsBuf shared;
static EventsBuf *own;
static Mutex door, switchboard;
static const EventLogWriter *sink;
static void put8(EventsBuf *to, StgWord8 n) { *(to->pos++) = n; }
static void put16(EventsBuf *to, StgWord16 n) { put8(to, n >> 8); put8(to, n & 0xff); }
static void put32(EventsBuf *to, StgWord32 n) { put16(to, n >> 16); put16(to, n); }
static void put64(EventsBuf *to, StgWord64 n) { put32(to, n >> 32); put32(to, n); }
static void putOven(EventsBuf *to, OvenId oven) { put32(to, oven); }

static void putBytes(EventsBuf *to, const char *from, size_t count)
{
    if (from != NULL) {
        memcpy(to->pos, from, count);
        to->pos += count;
    }
}

static void putText(EventsBuf *to, const char *text)
{
    ASSERT(to->last - to->pos > strlen(text));
    putBytes(to, text, strlen(text));
    *to->pos = '\0';
    to->pos++;
}

static void begin(EventsBuf *to, EventTypeNum what)
{
    put16(to, what);
    put64(to, now());
}

static bool fits(EventsBuf *to, size_t bytes) { return to->pos + bytes <= to->last; }

static void reserve(EventsBuf *to, EventTypeNum what)
{
    if (!fits(to, 10 + kinds[what].size)) flush(to);
}

static bool reserveText(EventsBuf *to, size_t bytes)
{
    if (!fits(to, 12 + bytes)) flush(to);
    return fits(to, 12 + bytes);
}

static void openBlock(EventsBuf *to)
{
    reserve(to, EVENT_BLOCK_MARKER);
    to->mark = to->pos;
    begin(to, EVENT_BLOCK_MARKER);
    put32(to, 0);
}

static void closeBlock(EventsBuf *to)
{
    char *end = to->pos;
    to->pos = to->mark + 10;
    put32(to, end - to->mark);
    to->pos = end;
}

static void empty(EventsBuf *to) { to->pos = to->first; }

static void flush(EventsBuf *to)
{
    if (to->pos == to->first) return;
    closeBlock(to);
    if (!sink->take(to->first, to->pos - to->first)) {
        errorBelch("spilt");
        return;
    }
    empty(to);
    openBlock(to); // after a flush
}

void addOven(int number)
{
    own[number].first = own[number].pos = allocate();
    openBlock(&own[number]);
}

static void flushOvens(void)
{
#if defined(THREADED_RTS)
    for (int n = 0; n < ovens; n++) flush(&own[n]);
#else
    flush(&own[0]);
#endif
}

void flushEventLog(void)
{
    ACQUIRE_LOCK(&switchboard); ACQUIRE_LOCK_ALWAYS(&door);
    flush(&shared);
    flushOvens();
    RELEASE_LOCK_ALWAYS(&door); RELEASE_LOCK(&switchboard);
}

void finish(void)
{
    flushOvens(); // for the last time
    ACQUIRE_LOCK_ALWAYS(&door);
    put16(&shared, EVENT_DATA_END);
    flush(&shared); // the end
    RELEASE_LOCK_ALWAYS(&door);
}

// The caller holds the door.
void postBare(EventTypeNum what)
{
    reserve(&shared, what);
    begin(&shared, what);
}

void postOven(Capability *cap STG_UNUSED, EventTypeNum what, OvenId oven, StgWord reason)
{
    EventsBuf *to = &own[cap->no];
    reserve(to, what);
    begin(to, what);
    putOven(to, oven);
    switch (what) {
    case EVENT_PAUSE:
        put16(to, reason);
    case EVENT_LIGHT:
        break;
    default:
        barf("not about an oven");
    }
}

void postWeight(Capability *cap, StgWord64 gross, StgWord64 net)
{
    ACQUIRE_LOCK_ALWAYS(&door /* to weigh */);
    reserve(&shared, EVENT_WEIGH);
    begin(&shared, EVENT_WEIGH);
    put16(&shared, cap->no);
    put64(&shared, gross);
    put64(&shared, net);
    RELEASE_LOCK_ALWAYS(&door /* to weigh */);
}

#if defined(LABELS)
void postLabel(const Loaf *loaf)
{
    size_t name_length = strlen(loaf->name);
    size_t length = name_length + 1 + strlen(loaf->flour) + 1 + sizeof(OvenId);
    if (length > 60000) return;
    ACQUIRE_LOCK_ALWAYS(&door /* to label */);
    if (!reserveText(&shared, length)) { RELEASE_LOCK_ALWAYS(&door /* to label */); return; }
    begin(&shared, EVENT_LABEL);
    put16(&shared, length);
    putText(&shared, loaf->name);
    putText(&shared, loaf->flour);
    putOven(&shared, loaf->oven);
    RELEASE_LOCK_ALWAYS(&door /* to label */);
}
#endif

void postTray(Loaf *first)
{
    int loaves = 0;
    for (Loaf *loaf = first; loaf; loaf = loaf->next) loaves++;
    if (loaves > 255) loaves = 255;
    ACQUIRE_LOCK_ALWAYS(&door);
    CHECK(reserveText(&shared, 1 + 4 * loaves));
    begin(&shared, EVENT_TRAY);
    put16(&shared, 1 + 4 * loaves);
    put8(&shared, loaves);
    for (Loaf *loaf = first; loaves > 0; loaf = loaf->next, loaves--)
        put32(&shared, loaf->number);
    RELEASE_LOCK_ALWAYS(&door);
}

void postMenu(int count, char *dishes[])
{
    int total = 0;
    for (int k = 0; k < count; k++) {
        int more = strlen(dishes[k]) + 1;
        if (total + more > 0xffff) { count = k; break; }
        total += more;
    }
    ACQUIRE_LOCK_ALWAYS(&door);
    CHECK(reserveText(&shared, total));
    begin(&shared, EVENT_MENU);
    put16(&shared, total);
    for (int n = 0; n < count; n++) putText(&shared, dishes[n]);
    RELEASE_LOCK_ALWAYS(&door);
}

static void describe(const Kind *kind)
{
    put32(&shared, EVENT_MARK_ETB);
    put16(&shared, kind->tag);
    put16(&shared, kind->size);
    put32(&shared, strlen(kind->words));
    putBytes(&shared, kind->words, strlen(kind->words));
    put32(&shared, 0);
    put32(&shared, EVENT_MARK_ETE);
}

void start(void)
{
    initMutex(&door);
    initMutex(&switchboard);
    ACQUIRE_LOCK_ALWAYS(&door);
    empty(&shared);
    put32(&shared, EVENT_MARK_HDRB);
    put32(&shared, EVENT_MARK_HETB);
    for (const Kind *kind = kinds; kind->words; kind++) describe(kind);
    put32(&shared, EVENT_MARK_HETE);
    put32(&shared, EVENT_MARK_HDRE);
    put32(&shared, EVENT_MARK_DATB);
    flush(&shared);
    RELEASE_LOCK_ALWAYS(&door);
}

static StgWord64 now(void) { return TimeToNS(stat_getElapsedTime()); }
