typedef struct { char *pos, *mark; } EventsBuf;

static EventsBuf shared;
static EventsBuf *own;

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
    putBytes(to, text, strlen(text));
    *to->pos = '\0';
    to->pos++;
}

static void begin(EventsBuf *to, EventTypeNum what)
{
    put16(to, what);
    put64(to, now());
}

static void openBlock(EventsBuf *to)
{
    to->mark = to->pos;
    begin(to, EVENT_BLOCK_MARKER);
    put32(to, 0);
}

static void flush(EventsBuf *to)
{
    char *end = to->pos;
    to->pos = to->mark + 10;
    put32(to, end - to->mark);
    to->pos = end;
    openBlock(to);
}

void finish(void) { put16(&shared, EVENT_DATA_END); }

void postBare(EventTypeNum what)
{
    if (isFull()) flush(&shared);
    begin(&shared, what);
}

void postOven(Capability *cap STG_UNUSED, EventTypeNum what, OvenId oven, StgWord reason)
{
    EventsBuf *to = &own[cap->no];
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
    begin(&shared, EVENT_WEIGH);
    put16(&shared, cap->no);
    put64(&shared, gross);
    put64(&shared, net);
}

#if defined(LABELS)
void postLabel(const Loaf *loaf)
{
    size_t name_length = strlen(loaf->name);
    size_t length = name_length + 1 + strlen(loaf->flour) + 1 + sizeof(OvenId);
    if (length > 0xffff) return;
    begin(&shared, EVENT_LABEL);
    put16(&shared, length);
    putText(&shared, loaf->name);
    putText(&shared, loaf->flour);
    putOven(&shared, loaf->oven);
}
#endif

void postTray(Loaf *first)
{
    int loaves = 0;
    for (Loaf *loaf = first; loaf; loaf = loaf->next) loaves++;
    if (loaves > 255) loaves = 255;
    begin(&shared, EVENT_TRAY);
    put16(&shared, 1 + 4 * loaves);
    put8(&shared, loaves);
    for (Loaf *loaf = first; loaves > 0; loaf = loaf->next, loaves--)
        put32(&shared, loaf->number);
}

void postMenu(int count, char *dishes[])
{
    int total = 0;
    for (int k = 0; k < count; k++) total += strlen(dishes[k]) + 1;
    begin(&shared, EVENT_MENU);
    put16(&shared, total);
    for (int n = 0; n < count; n++) putText(&shared, dishes[n]);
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
    put32(&shared, EVENT_MARK_HDRB);
    put32(&shared, EVENT_MARK_HETB);
    for (const Kind *kind = kinds; kind->words; kind++) describe(kind);
    put32(&shared, EVENT_MARK_HETE);
    put32(&shared, EVENT_MARK_HDRE);
    put32(&shared, EVENT_MARK_DATB);
}

static StgWord64 now(void) { return TimeToNS(stat_getElapsedTime()); }
