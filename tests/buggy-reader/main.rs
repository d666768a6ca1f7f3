//! A small streaming decoder for logs of GHC 8.0 and later, as a subject for the suite's tests.
//! It is correct without arguments, and each argument switches on one of `BUGS`.

use std::collections::HashMap;
use std::io::{BufWriter, Read, Write, stdin, stdout};
use std::process::ExitCode;
use std::sync::LazyLock;

const BUGS: &[&str] = &[
    "swapped-fields", // SPARK_COUNTERS has `collected` and `fizzled` the wrong way round.
    "narrow-field",   // HEAP_ALLOCATED's `bytes` is cut to 32 bits.
    "doubles",        // Every 64-bit number, the time too, is rounded through a double.
    "signed-numbers", // Every 32-bit field is signed.
    "misnamed-field", // PROF_SAMPLE_COST_CENTRE's `cap` is called `capset`.
    "misnamed-status", // STOP_THREAD's status 12, BlockedOnSTM, is called BlockedOnDelay.
    "ipe-panic",      // Any IPE panics.
    "empty-label-panic", // A THREAD_LABEL with an empty label panics.
    "argument-hang",  // PROGRAM_ARGS with an empty argument never ends.
    "refuse-non-utf8", // Text that is not UTF-8 is refused.
    "alter-non-utf8", // Such text gets replacement characters.
    "signed-depth",   // A stack of 128 frames or more is read as empty.
    "signed-length",  // A payload of 32,768 bytes or more is refused as negative.
    "hard-coded-size", // GC_STATS_GHC is taken to have 50 bytes, as before GHC 8.4.
    "unskipped-surplus", // The next event is read from where the known fields end.
    "refuse-unknown", // An event that is not in `EVENTS` is refused.
    "global-cap",     // The capability of a global block is printed as 65535.
    "stale-cap",      // Every capability's block is given the first one's number.
    "narrow-time",    // The time is cut to 32 bits.
    "drop-some-wakeups", // THREAD_WAKEUP is dropped if its thread is odd.
    "drop-last-event", // The last event is never printed.
    "accept-cut",     // A log that stops after its header, with no end marker, is accepted.
    "ignore-block-size", // A block lasts until the next one, whatever its size says.
    "short-event-panic", // A length that ends inside a field panics.
    "short-read-ends", // A read that does not fill the buffer is taken for the end.
    "fixed-buffer",   // Only the first MiB is read.
];

/// Tag, name and fields. A field's type is its width in bytes, or a word.
const EVENTS: &str = "\
0 CREATE_THREAD thread:4
1 RUN_THREAD thread:4
2 STOP_THREAD thread:4 status:2 info:4
3 THREAD_RUNNABLE thread:4
4 MIGRATE_THREAD thread:4 new_cap:2
8 THREAD_WAKEUP thread:4 other_cap:2
9 GC_START
10 GC_END
11 REQUEST_SEQ_GC
12 REQUEST_PAR_GC
16 LOG_MSG message:rest
19 USER_MSG message:rest
20 GC_IDLE
21 GC_WORK
22 GC_DONE
25 CAPSET_CREATE capset:4 capset_type:2
26 CAPSET_DELETE capset:4
27 CAPSET_ASSIGN_CAP capset:4 cap:2
28 CAPSET_REMOVE_CAP capset:4 cap:2
29 RTS_IDENTIFIER capset:4 identifier:rest
30 PROGRAM_ARGS capset:4 args:strings
32 OSPROCESS_PID capset:4 pid:4
34 SPARK_COUNTERS created:8 dud:8 overflowed:8 converted:8 collected:8 fizzled:8 remaining:8
43 WALL_CLOCK_TIME capset:4 seconds:8 nanoseconds:4
44 THREAD_LABEL thread:4 label:rest
45 CAP_CREATE cap:2
46 CAP_DELETE cap:2
49 HEAP_ALLOCATED capset:4 bytes:8
50 HEAP_SIZE capset:4 bytes:8
51 HEAP_LIVE capset:4 bytes:8
53 GC_STATS_GHC capset:4 generation:2 copied:8 slop:8 fragmentation:8 par_threads:4 \
    par_max_copied:8 par_total_copied:8 par_balanced_copied:8
55 TASK_CREATE task:8 cap:2 kernel_thread:8
56 TASK_MIGRATE task:8 cap:2 new_cap:2
57 TASK_DELETE task:8
58 USER_MARKER message:rest
161 HEAP_PROF_COST_CENTRE cost_centre:4 label:string module:string location:string flags:1
162 HEAP_PROF_SAMPLE_BEGIN era:8
163 HEAP_PROF_SAMPLE_COST_CENTRE profile:1 residency:8 stack:stack
164 HEAP_PROF_SAMPLE_STRING profile:1 residency:8 label:string
167 PROF_SAMPLE_COST_CENTRE cap:4 tick:8 stack:stack
169 IPE info_table:8 table_name:string closure_type:string type_desc:string label:string \
    module:string location:string";

const BLOCK_MARKER: u64 = 18;
const IPE: u64 = 169;
/// The end marker's tag, a variable size, and the capability of a global block.
const ALL_ONES: u64 = 0xffff;
const CUT: &str = "the log is cut short";

type Outcome<T> = Result<T, &'static str>;

static CHOSEN: LazyLock<Vec<String>> = LazyLock::new(|| std::env::args().skip(1).collect());

fn bug(name: &str) -> bool {
    CHOSEN.iter().any(|chosen| chosen == name)
}

fn require(condition: bool, complaint: &'static str) -> Outcome<()> {
    if condition { Ok(()) } else { Err(complaint) }
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, &b| sum << 8 | u64::from(b))
}

#[derive(Default)]
struct Input {
    unread: Vec<u8>,
    offset: usize,
    ended: bool,
}

impl Input {
    fn peek(&mut self, count: usize) -> Outcome<&[u8]> {
        while self.unread.len() < count && !self.ended {
            let mut chunk = [0; 4096];
            let got = stdin().read(&mut chunk).map_err(|_| "cannot read")?;
            self.unread.extend(&chunk[..got]);
            self.ended = got == 0 || (bug("short-read-ends") && got < chunk.len());
        }
        require(!bug("fixed-buffer") || self.offset + count <= 1 << 20, CUT)?;
        self.unread.get(..count).ok_or(CUT)
    }

    fn take(&mut self, count: usize) -> Outcome<Vec<u8>> {
        self.peek(count)?;
        self.offset += count;
        Ok(self.unread.drain(..count).collect())
    }

    fn number(&mut self, width: usize) -> Outcome<u64> {
        Ok(big_endian(&self.take(width)?))
    }

    fn expect(&mut self, marker: &[u8]) -> Outcome<()> {
        require(self.take(marker.len())? == marker, "a marker is wrong")
    }
}

fn split<'a>(payload: &mut &'a [u8], count: usize) -> Outcome<&'a [u8]> {
    assert!(!bug("short-event-panic") || count <= payload.len());
    payload.split_off(..count).ok_or("an event is too short")
}

fn number(value: u64, width: usize) -> String {
    match width {
        8 if bug("doubles") => (value as f64 as u128).to_string(),
        4 if bug("signed-numbers") => (value as i32).to_string(),
        _ => value.to_string(),
    }
}

fn text(bytes: &[u8]) -> Outcome<String> {
    if str::from_utf8(bytes).is_err() && !bug("alter-non-utf8") {
        require(!bug("refuse-non-utf8"), "text is not UTF-8")?;
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        return Ok(format!(r#"{{"hex":"{hex}"}}"#));
    }
    let mut json = String::from('"');
    for character in String::from_utf8_lossy(bytes).chars() {
        match character {
            '\0'..' ' | '"' | '\\' => json += &format!("\\u{:04x}", character as u32),
            _ => json.push(character),
        }
    }
    Ok(json + "\"")
}

fn value(event: &str, field: &str, kind: &str, payload: &mut &[u8]) -> Outcome<String> {
    let mut items = Vec::new();
    match kind {
        "rest" => {
            assert!(!(bug("empty-label-panic") && event == "THREAD_LABEL" && payload.is_empty()));
            return text(std::mem::take(payload));
        }
        "string" => {
            let length = payload.iter().take_while(|&&byte| byte != 0).count();
            return text(&split(payload, length + 1)?[..length]);
        }
        "strings" => {
            while let Some(&first) = payload.first() {
                while bug("argument-hang") && first == 0 {
                    std::thread::park(); // Spinning would slow the other tests.
                }
                items.push(value(event, field, "string", payload)?);
            }
        }
        "stack" => {
            let depth = split(payload, 1)?[0];
            let is_negative = bug("signed-depth") && depth > 127;
            for _ in 0..if is_negative { 0 } else { depth } {
                items.push(value(event, field, "4", payload)?);
            }
        }
        _ => {
            let width = kind.parse().expect("a width");
            return Ok(match (event, field, big_endian(split(payload, width)?)) {
                ("HEAP_ALLOCATED", "bytes", n) if bug("narrow-field") => (n as u32).to_string(),
                (_, "status", 12) if bug("misnamed-status") => r#""BlockedOnDelay""#.into(),
                (_, _, n) => number(n, width),
            });
        }
    }
    Ok(format!("[{}]", items.join(",")))
}

fn fields(event: &str, layout: &[&str], payload: &mut &[u8]) -> Outcome<String> {
    assert!(!(bug("ipe-panic") && event == "IPE"), "not implemented");
    let mut members = Vec::new();
    for (field, kind) in layout.iter().filter_map(|entry| entry.split_once(':')) {
        if field == "par_balanced_copied" && payload.len() < 8 {
            break; // GHC 8.4 added it.
        }
        let key = match (event, field) {
            (_, "collected") if bug("swapped-fields") => "fizzled",
            (_, "fizzled") if bug("swapped-fields") => "collected",
            ("PROF_SAMPLE_COST_CENTRE", "cap") if bug("misnamed-field") => "capset",
            _ => field,
        };
        members.push(format!("\"{key}\":{}", value(event, field, kind, payload)?));
    }
    Ok(members.join(","))
}

/// The declared size of each tag.
fn header(input: &mut Input) -> Outcome<HashMap<u64, u64>> {
    let mut sizes = HashMap::new();
    input.expect(b"hdrbhetb")?;
    while input.peek(4)? != b"hete" {
        input.expect(b"etb\0")?;
        sizes.insert(input.number(2)?, input.number(2)?);
        for _ in ["description", "extension"] {
            let length = input.number(4)?;
            input.take(length as usize)?;
        }
        input.expect(b"ete\0")?;
    }
    input.expect(b"hetehdredatb")?;
    Ok(sizes)
}

fn events(input: &mut Input, sizes: &HashMap<u64, u64>, out: &mut impl Write) -> Outcome<()> {
    let rows = EVENTS.lines().map(|row| row.split(' ').collect::<Vec<_>>());
    let table: HashMap<u64, _> = rows.map(|row| (row[0].parse().unwrap(), row)).collect();
    let (mut block_cap, mut block_end, mut first_cap) = (ALL_ONES, 0, None);
    let (ignores_size, mut held_line) = (bug("ignore-block-size"), String::new());
    loop {
        let start = input.offset;
        let tag = input.number(2)?;
        let in_block = start < block_end;
        if tag == ALL_ONES {
            require(ignores_size || input.offset >= block_end, "an early end")?;
            return require(input.peek(1).is_err(), "bytes follow the end marker");
        }
        let declared = *sizes.get(&tag).ok_or("a tag is not declared")?;
        let time = input.number(8)?;
        let mut size = match declared {
            _ if tag == 53 && bug("hard-coded-size") => 50,
            ALL_ONES => input.number(2)?,
            _ => declared,
        } as usize;
        let is_negative = bug("signed-length") && declared == ALL_ONES && size > 0x7fff;
        require(!is_negative, "a length is negative")?;
        let bytes = input.peek(size)?.to_vec();
        let mut payload = &bytes[..];
        if tag == BLOCK_MARKER {
            require(ignores_size || !in_block, "a block is inside another")?;
            block_end = start + big_endian(split(&mut payload, 4)?) as usize;
            block_cap = big_endian(&split(&mut payload, 10)?[8..]);
            if bug("stale-cap") && block_cap != ALL_ONES {
                block_cap = *first_cap.get_or_insert(block_cap);
            }
            input.take(size)?;
            require(ignores_size || input.offset <= block_end, "a tiny block")?;
            continue;
        }
        let row = table.get(&tag);
        require(row.is_some() || !bug("refuse-unknown"), "an unknown event")?;
        let (event, layout) = row.map_or(("UNKNOWN", &[][..]), |row| (row[1], &row[2..]));
        let fields = fields(event, layout, &mut payload)?;
        if row.is_some() && bug("unskipped-surplus") {
            size -= payload.len();
        } else if tag == IPE && !payload.is_empty() {
            // From GHC 9.6.5 the length may count the next tag's first byte, and the header does
            // not say so. Surplus that ends in a zero would look like tag 0.
            let next = big_endian(&input.peek(size + 1)?[size - 1..]);
            let is_tag = next == ALL_ONES || sizes.contains_key(&next);
            size -= usize::from(is_tag && (next != 0 || payload.len() == 1));
        }
        input.take(size)?;
        let overruns = in_block && input.offset > block_end;
        require(ignores_size || !overruns, "an event overruns its block")?;
        if event == "THREAD_WAKEUP" && bug("drop-some-wakeups") && bytes[3] % 2 == 1 {
            continue;
        }
        let has_cap = (in_block || ignores_size) && (block_cap != ALL_ONES || bug("global-cap"));
        let cap = has_cap.then(|| block_cap.to_string());
        let cap = cap.as_deref().unwrap_or("null");
        let mask = if bug("narrow-time") { 0xffff_ffff } else { !0 };
        let time = number(time & mask, 8);
        let mut line = format!(r#"{{"event":"{event}","tag":{tag},"time":{time},"cap":{cap},"#);
        line += &format!("\"fields\":{{{fields}}}}}\n");
        if bug("drop-last-event") {
            std::mem::swap(&mut line, &mut held_line);
        }
        out.write_all(line.as_bytes()).map_err(|_| "cannot write")?;
    }
}

fn main() -> ExitCode {
    if let Some(name) = CHOSEN.iter().find(|name| !BUGS.contains(&name.as_str())) {
        eprintln!("`{name}` is not one of {}", BUGS.join(", "));
        return ExitCode::from(2);
    }
    let (mut input, mut out) = (Input::default(), BufWriter::new(stdout().lock()));
    let outcome = header(&mut input).and_then(|sizes| match events(&mut input, &sizes, &mut out) {
        Err(CUT) if bug("accept-cut") => Ok(()),
        other => other,
    });
    if let Err(complaint) = outcome {
        eprintln!("at offset {}: {complaint}", input.offset);
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
