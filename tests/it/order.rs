//! The ordering rules of `evlog check`: silent on real logs, and exact about one changed event.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ghc_evlog::{Code, Reader, Record};
use serde_json::{Value, json};

use crate::support::bytes::{self, block, time, variable};
use crate::support::{corpus, evlog, json_lines, read, shared};

const CODES: [&str; 19] = [
    "time-outside-block",
    "time-goes-back",
    "capability-busy",
    "stop-without-run",
    "thread-on-two-capabilities",
    "run-after-finish",
    "thread-created-twice",
    "unpaired-gc",
    "run-during-gc",
    "outside-gc",
    "allocation-falls",
    "unknown-task",
    "undefined-cost-centre",
    "band-outside-census",
    "tick-gap",
    "unknown-capability",
    "oversized-block",
    "tracing-gap",
    "ordering-incomplete",
];

fn ordering(report: &Value) -> Vec<Value> {
    let all = report["diagnostics"].as_array().unwrap().iter();
    all.filter(|finding| CODES.iter().any(|code| finding["code"] == *code))
        .cloned()
        .collect()
}

fn pipe(arguments: &str, input: Vec<u8>) -> Vec<u8> {
    let mut command = evlog();
    command.args(arguments.split(' ')).write_stdin(input);
    command.output().unwrap().stdout
}

fn check(log: Vec<u8>) -> Vec<Value> {
    ordering(&json_lines(&pipe("check --format json -", log))[0])
}

fn assert_silent(folder: PathBuf, at_least: usize) {
    let mut command = evlog();
    command.args(["check", "--format", "json"]).arg(folder);
    let mut reports = json_lines(&command.output().unwrap().stdout);
    reports.retain(|report| {
        let path = Path::new(report["file"].as_str().unwrap());
        let name = path.file_name().unwrap().to_str().unwrap();
        // These have made-up values, and do not come from real programs.
        !name.starts_with("probe") && !path.parent().unwrap().ends_with("defaults")
    });
    assert!(reports.len() >= at_least);
    for report in reports {
        assert_eq!(ordering(&report), [] as [Value; 0], "{}", report["file"]);
    }
}

#[test]
fn no_log_of_the_corpus_breaks_a_rule() {
    assert_silent(corpus(""), 130);
}

#[test]
#[ignore = "needs ../shared"]
fn no_shared_log_breaks_a_rule() {
    assert_silent(shared(""), 230);
}

/// A real log as JSON Lines, to be edited. Events are named by their line.
struct Log(Vec<Value>);

impl Log {
    fn of(name: &str) -> Log {
        let log = read(corpus(&format!("ghc-9.6.6/{name}.eventlog")));
        Log(json_lines(&pipe("decode -", log)))
    }

    fn all(&self, name: &str) -> Vec<usize> {
        let lines = 0..self.0.len();
        lines
            .filter(|&line| self.0[line]["event"] == name)
            .collect()
    }

    fn next(&self, after: usize, name: &str) -> usize {
        let mut all = self.all(name).into_iter();
        all.find(|&line| line > after).unwrap()
    }

    fn previous(&self, before: usize, name: &str) -> usize {
        let mut all = self.all(name).into_iter();
        all.rfind(|&line| line < before).unwrap()
    }

    fn field(&mut self, line: usize, name: &str) -> &mut Value {
        &mut self.0[line]["fields"][name]
    }

    fn time(&self, line: usize) -> u64 {
        self.0[line]["time"].as_u64().unwrap()
    }

    fn remove(&mut self, line: usize) {
        self.0[line] = Value::Null;
    }

    fn encode(&self) -> Vec<u8> {
        let lines = self.0.iter().filter(|line| !line.is_null());
        let text: String = lines.map(|line| format!("{line}\n")).collect();
        pipe("encode -o -", text.into_bytes())
    }

    fn offset(&self, log: &[u8], line: usize) -> u64 {
        let is_event = |line: &&Value| line.get("event").is_some();
        let mut before = self.0[..line].iter().filter(is_event).count();
        let mut reader = Reader::new(log);
        loop {
            match reader.next_record().unwrap().unwrap() {
                Record::Event(event) if before == 0 => return event.offset(),
                Record::Event(_) => before -= 1,
                _ => {}
            }
        }
    }

    /// The one finding is `code`, at the event `at`, and cites the event `against`.
    #[track_caller]
    fn assert_breaks(&self, code: &str, at: usize, against: Option<usize>) {
        let log = self.encode();
        let findings = check(log.clone());
        let brief = |finding: &Value| json!([finding["code"], finding["offset"], finding["count"]]);
        assert_eq!(
            findings.iter().map(brief).collect::<Vec<_>>(),
            [json!([code, self.offset(&log, at), 1])]
        );
        if let Some(against) = against {
            let name = self.0[against]["event"].as_str().unwrap();
            let cited = format!("{name} at offset {},", self.offset(&log, against));
            let notes = findings[0]["notes"].to_string();
            assert!(notes.contains(&cited), "{notes} lacks {cited}");
        }
    }
}

#[test]
fn times_stay_in_their_block_and_do_not_fall() {
    let mut log = Log::of("sched");
    let stop = log.all("STOP_THREAD")[5];
    let run = log.previous(stop, "RUN_THREAD");
    log.0[stop]["time"] = json!(log.time(run) - 1);
    log.assert_breaks("time-goes-back", stop, Some(stop - 1));
    log.0[stop]["time"] = json!(900_000_000);
    log.assert_breaks("time-outside-block", stop, None);

    let mut log = Log::of("time-json");
    let tick = log.all("PROF_SAMPLE_COST_CENTRE")[9];
    log.0[tick]["time"] = json!(log.time(tick - 1) - 1);
    log.assert_breaks("time-goes-back", tick, Some(tick - 1));
}

#[test]
fn backdating_explains_only_earlier_times() {
    let fresh = || Log::of("sched");
    let start = fresh().all("GC_START")[1];
    let end = fresh().next(start, "GC_END");
    for late in [start, end] {
        let mut log = fresh();
        log.0[late]["time"] = json!(log.time(log.next(end, "RUN_THREAD")) + 1);
        log.assert_breaks("time-goes-back", late + 1, Some(late));
    }
    let mut log = fresh();
    log.0[end]["time"] = json!(log.time(start) - 1);
    log.assert_breaks("time-goes-back", end, Some(start));
}

#[test]
fn the_advice_on_a_gap_in_ticks_fits_the_runtime() {
    let mut log = Log::of("time-json");
    log.remove(log.all("PROF_SAMPLE_COST_CENTRE")[12]);
    let help = |log: &Log| check(log.encode())[0]["help"].to_string();
    assert!(help(&log).contains("stopProfTimer") && !help(&log).contains("-threaded"));
    let named = log.all("RTS_IDENTIFIER")[0];
    *log.field(named, "identifier") = json!("GHC-9.6.6 rts_p");
    assert!(help(&log).contains("-threaded"));
}

#[test]
fn runs_and_stops_pair_up() {
    let mut log = Log::of("sched-single");
    let [run, next_run] = log.all("RUN_THREAD")[2..4] else {
        unreachable!()
    };
    let stop = log.next(run, "STOP_THREAD");
    *log.field(stop, "thread") = json!(999);
    log.assert_breaks("stop-without-run", stop, Some(run));
    log.remove(stop);
    log.assert_breaks("capability-busy", next_run, Some(run));

    let mut log = Log::of("sched-single");
    log.remove(run);
    log.assert_breaks(
        "stop-without-run",
        stop,
        Some(log.previous(run, "STOP_THREAD")),
    );
}

#[test]
fn a_thread_has_one_life_across_capabilities() {
    let mut log = Log::of("sched");
    let mut creations = log.all("CREATE_THREAD");
    creations.sort_by_key(|&line| log.time(line));
    let first = creations[0];
    let is_elsewhere = |&&line: &&usize| log.0[line]["cap"] != log.0[first]["cap"];
    let second = *creations.iter().find(is_elsewhere).unwrap();
    *log.field(second, "thread") = log.field(first, "thread").clone();
    log.assert_breaks("thread-created-twice", second, Some(first));

    let (mut log, run, stop, later_run) = migration();
    *log.field(stop, "status") = json!("ThreadFinished");
    log.assert_breaks("run-after-finish", later_run, Some(stop));

    // The run that follows the migration starts before the one that precedes it has stopped.
    let (mut log, ..) = migration();
    log.0[later_run]["time"] = json!(log.time(stop) - 1);
    log.assert_breaks("thread-on-two-capabilities", later_run, Some(run));
    log.0[later_run]["time"] = json!(log.time(stop));
    assert_eq!(check(log.encode()), [] as [Value; 0]);
}

#[test]
fn a_finished_callback_may_be_run_again_but_do_nothing() {
    let mut log = Log::of("callbacks");
    assert_eq!(check(log.encode()), [] as [Value; 0]);

    let mut finishes = log.all("STOP_THREAD");
    finishes.retain(|&line| log.0[line]["fields"]["status"] == "ThreadFinished");
    let is_same = |pair: &&[usize]| log.0[pair[0]]["fields"] == log.0[pair[1]]["fields"];
    let pair = finishes.windows(2).find(is_same).unwrap();
    *log.field(pair[1], "status") = json!("ThreadYielding");
    log.assert_breaks("run-after-finish", pair[1] - 1, Some(pair[0]));
}

/// A log, a run and its stop, and the thread's next run, on a capability that idled meanwhile.
fn migration() -> (Log, usize, usize, usize) {
    let log = Log::of("sched");
    let mut runs = log.all("RUN_THREAD");
    runs.sort_by_key(|&line| (log.0[line]["fields"]["thread"].as_u64(), log.time(line)));
    let migrates = |pair: &&[usize]| {
        let (before, after) = (&log.0[pair[0]], &log.0[pair[1]]);
        before["fields"] == after["fields"]
            && before["cap"] != after["cap"]
            && log.time(pair[1] - 1) < log.time(log.next(pair[0], "STOP_THREAD"))
    };
    let pair = runs.windows(2).find(migrates).unwrap();
    let stop = log.next(pair[0], "STOP_THREAD");
    (log, pair[0], stop, pair[1])
}

#[test]
fn collections_are_whole() {
    let fresh = || Log::of("sched-single");
    let mut log = fresh();
    let start = log.all("GC_START")[0];
    let (stop, end) = (
        log.previous(start, "STOP_THREAD"),
        log.next(start, "GC_END"),
    );
    log.remove(start);
    log.assert_breaks("outside-gc", log.next(start, "GC_WORK"), Some(stop));

    let mut log = fresh();
    log.remove(end);
    log.assert_breaks("run-during-gc", log.next(end, "RUN_THREAD"), Some(start));

    let mut log = fresh();
    log.remove(stop);
    log.assert_breaks(
        "run-during-gc",
        start,
        Some(log.previous(stop, "RUN_THREAD")),
    );

    let mut log = fresh();
    log.0[end] = log.0[start].clone();
    log.assert_breaks("unpaired-gc", end, Some(start));

    let mut log = fresh();
    let allocated = log.all("HEAP_ALLOCATED");
    *log.field(allocated[1], "bytes") = json!(8);
    log.assert_breaks("allocation-falls", allocated[1], Some(allocated[0]));
}

#[test]
fn a_task_is_created_first() {
    let mut log = Log::of("sched");
    let delete = log.all("TASK_DELETE")[0];
    *log.field(delete, "task") = json!(1);
    log.assert_breaks("unknown-task", delete, None);
}

#[test]
fn bands_have_a_census_and_defined_cost_centres() {
    let mut log = Log::of("heap-hc");
    let begin = log.all("HEAP_PROF_SAMPLE_BEGIN")[1];
    log.remove(begin);
    let end = log.previous(begin, "HEAP_PROF_SAMPLE_END");
    log.assert_breaks("band-outside-census", begin + 1, Some(end));

    let mut log = Log::of("heap-hc");
    let band = log.all("HEAP_PROF_SAMPLE_COST_CENTRE")[0];
    let id = log.field(band, "stack")[0].clone();
    let mut definitions = log.all("HEAP_PROF_COST_CENTRE").into_iter();
    let definition = definitions.find(|&line| log.0[line]["fields"]["cost_centre"] == id);
    log.remove(definition.unwrap());
    log.assert_breaks("undefined-cost-centre", band, None);
}

#[test]
fn ticks_rise_by_one_on_capabilities_that_exist() {
    let fresh = || Log::of("time-json");
    let mut log = fresh();
    // The two capabilities take turns.
    let [before, _, tick, _, after] = log.all("PROF_SAMPLE_COST_CENTRE")[10..15] else {
        unreachable!()
    };
    log.remove(tick);
    log.assert_breaks("tick-gap", after, Some(before));

    let mut log = fresh();
    *log.field(tick, "tick") = json!(5000);
    log.assert_breaks("tick-gap", tick, Some(before));

    let mut log = fresh();
    *log.field(tick, "cap") = json!(2);
    log.assert_breaks("unknown-capability", tick, log.all("CAP_CREATE").pop());
}

#[test]
fn no_lost_event_makes_more_than_one_finding() {
    let whole = Log::of("sched");
    let mut names = HashSet::new();
    let mut caught = 0;
    for (line, event) in whole.0.iter().enumerate().skip(60) {
        if event["event"].is_string() && names.insert(format!("{}{}", event["event"], event["cap"]))
        {
            let mut log = Log(whole.0.clone());
            log.remove(line);
            let findings = check(log.encode());
            let count: u64 = findings
                .iter()
                .map(|found| found["count"].as_u64().unwrap())
                .sum();
            assert!(count <= 1, "{event}: {findings:?}");
            caught += count;
        }
    }
    assert!(caught >= 6);
}

#[test]
fn damage_coarse_clocks_and_several_logs_raise_no_alarm() {
    let sched = read(corpus("ghc-9.6.6/sched.eventlog"));
    assert_eq!(check(sched.repeat(2)), [] as [Value; 0]);
    for at in (3500..sched.len() - 200).step_by(397) {
        assert_eq!(check(sched[..at].to_vec()), [] as [Value; 0], "cut at {at}");
        let mut holed = sched.clone();
        holed[at..at + 150].fill(0xee);
        assert_eq!(check(holed), [] as [Value; 0], "hole at {at}");
    }
    for grain in [1_000, 100_000, 10_000_000] {
        let mut log = Log::of("sched");
        for line in &mut log.0 {
            for key in ["time", "end_time"] {
                if let Some(time) = line[key].as_u64() {
                    line[key] = json!(time / grain * grain + 1);
                }
            }
        }
        assert_eq!(check(log.encode()), [] as [Value; 0], "grain {grain}");
    }
}

#[test]
fn a_rule_says_when_it_stops() {
    let line = |thread: u32| {
        let fields = json!({"thread": thread << 15});
        json!({"event": "CREATE_THREAD", "time": thread + 1, "cap": 0, "fields": fields})
    };
    let text: String = (0..3000)
        .map(|thread| format!("{}\n", line(thread)))
        .collect();
    let findings = check(pipe("encode --writer ghc-9.6.6 -o -", text.into_bytes()));
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0]["code"], "ordering-incomplete");
    assert_eq!(findings[0]["severity"], "note");
}

#[test]
fn a_runtime_that_can_switch_tracing_off_may_leave_gaps() {
    let mut log = Log::of("sched");
    for name in ["STOP_THREAD", "GC_START", "TASK_CREATE"] {
        log.remove(log.all(name)[1]);
    }
    let findings = |log: &Log| {
        let report = json_lines(&pipe("check --format json -", log.encode())).remove(0);
        let all = report["diagnostics"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|found| format!("{} {}", found["severity"], found["code"])))
    };
    let named = log.all("RTS_IDENTIFIER")[0];
    *log.field(named, "identifier") = json!("GHC-10.0.1 rts_thr");
    let warnings = findings(&log);
    assert!(warnings.len() >= 2 && warnings.iter().all(|it| it.starts_with("\"warning\"")));
    *log.field(named, "identifier") = json!("GHC-10.1.20260710 rts_thr");
    assert_eq!(findings(&log), [r#""note" "tracing-gap""#]);

    // No gap explains this.
    let stop = log.all("STOP_THREAD")[5];
    log.0[stop]["time"] = json!(900_000_000);
    assert!(findings(&log).contains(&r#""warning" "time-outside-block""#.into()));
}

#[test]
fn only_the_runtime_s_own_blocks_are_held_to_its_buffer() {
    const BUFFER: usize = 2 * 1024 * 1024;
    let block_of = |size: usize, last: u32| {
        let full = variable(19, time(1), &[b'.'; 60_000]).repeat(34);
        let rest = vec![b'.'; size - 24 - full.len() - 12];
        block(0, &[full, variable(19, time(last), &rest)].concat())
    };
    let is_oversized = |blocks: &[&[u8]]| {
        let checked = ghc_evlog::check(&bytes::log(blocks)[..]).unwrap();
        assert!(!checked.has_errors());
        checked
            .findings()
            .any(|it| it.code() == Code::OVERSIZED_BLOCK)
    };
    let earlier = block(0, &[]);
    assert!(is_oversized(&[&earlier, &block_of(BUFFER + 1, 2)]));
    assert!(!is_oversized(&[&earlier, &block_of(BUFFER, 2)]));
    // A merged log has one block for each capability, which ends when its last event comes.
    assert!(!is_oversized(&[&block(1, &[]), &block_of(BUFFER + 1, 2)]));
    assert!(!is_oversized(&[&earlier, &block_of(BUFFER + 1, 100_000)]));
}
