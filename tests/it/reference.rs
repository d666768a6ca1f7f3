//! Our values against the output that ghc-events expects for its own test logs.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{events, shared};

/// How ghc-events words each event. `{field:x}` is in hex.
const WORDING: &[(&str, &str)] = &[
    ("CREATE_THREAD", "creating thread {thread}"),
    ("RUN_THREAD", "running thread {thread}"),
    ("STOP_THREAD", "stopping thread {thread} ({status})"),
    ("THREAD_RUNNABLE", "thread {thread} is runnable"),
    (
        "MIGRATE_THREAD",
        "migrating thread {thread} to cap {new_cap}",
    ),
    (
        "THREAD_WAKEUP",
        "waking up thread {thread} on cap {other_cap}",
    ),
    ("THREAD_LABEL", "thread {thread} has label \"{label}\""),
    ("CREATE_SPARK_THREAD", "creating spark thread {thread}"),
    ("RUN_SPARK", "running a local spark"),
    ("STEAL_SPARK", "stealing a spark from cap {victim_cap}"),
    (
        "SPARK_COUNTERS",
        "spark stats: {created} created, {converted} converted, {remaining} remaining ({overflowed} overflowed, {dud} dud, {collected} GC'd, {fizzled} fizzled)",
    ),
    ("STARTUP", "startup: {capabilities} capabilities"),
    ("SHUTDOWN", "shutting down"),
    ("GC_START", "starting GC"),
    ("GC_END", "finished GC"),
    ("GC_WORK", "GC working"),
    ("GC_IDLE", "GC idle"),
    ("GC_DONE", "GC done"),
    ("GC_GLOBAL_SYNC", "all caps stopped for GC"),
    ("REQUEST_SEQ_GC", "requesting sequential GC"),
    ("REQUEST_PAR_GC", "requesting parallel GC"),
    (
        "GC_STATS_GHC",
        "GC stats for heap capset {capset}: generation {generation}, {copied} bytes copied, {slop} bytes slop, {fragmentation} bytes fragmentation, {par_threads} par threads, {par_max_copied} bytes max par copied, {par_total_copied} bytes total par copied",
    ),
    (
        "HEAP_ALLOCATED",
        "allocated on heap capset {capset}: {bytes} total bytes till now",
    ),
    ("HEAP_SIZE", "size of heap capset {capset}: {bytes} bytes"),
    (
        "HEAP_LIVE",
        "live data in heap capset {capset}: {bytes} bytes",
    ),
    (
        "BLOCKS_SIZE",
        "blocks size of heap capset {capset}: {bytes} bytes",
    ),
    (
        "HEAP_INFO_GHC",
        "heap stats for heap capset {capset}: generations {generations}, {max_heap_size} bytes max heap size, {alloc_area_size} bytes alloc area size, {mblock_size} bytes mblock size, {block_size} bytes block size",
    ),
    (
        "MEM_RETURN",
        "memory returned (mblocks): current({current_mblocks}) needed({needed_mblocks}) returned({returned_mblocks})",
    ),
    ("CAP_CREATE", "created cap {cap}"),
    ("CAP_DELETE", "deleted cap {cap}"),
    (
        "CAPSET_CREATE",
        "created capset {capset} of type Capset{capset_type}",
    ),
    ("CAPSET_DELETE", "deleted capset {capset}"),
    ("CAPSET_ASSIGN_CAP", "assigned cap {cap} to capset {capset}"),
    (
        "CAPSET_REMOVE_CAP",
        "removed cap {cap} from capset {capset}",
    ),
    (
        "RTS_IDENTIFIER",
        "capset {capset}: RTS version \"{identifier}\"",
    ),
    ("OSPROCESS_PID", "capset {capset}: pid {pid}"),
    ("OSPROCESS_PPID", "capset {capset}: parent pid {pid}"),
    (
        "WALL_CLOCK_TIME",
        "capset {capset}: wall clock time {seconds}s {nanoseconds}ns (unix epoch)",
    ),
    (
        "TASK_CREATE",
        "task 0x{task:x} created on cap {cap} with OS kernel thread {kernel_thread}",
    ),
    (
        "TASK_MIGRATE",
        "task 0x{task:x} migrated from cap {cap} to cap {new_cap}",
    ),
    ("TASK_DELETE", "task 0x{task:x} deleted"),
    ("LOG_MSG", "{message}"),
    ("USER_MSG", "{message}"),
    ("USER_BINARY_MSG", "binary message {message}"),
    (
        "HEAP_PROF_BEGIN",
        "start heap profiling {profile} at sampling period {period} broken down by {breakdown}",
    ),
    (
        "HEAP_PROF_COST_CENTRE",
        "cost centre {cost_centre} {label} in {module} at {location}",
    ),
    ("HEAP_PROF_SAMPLE_BEGIN", "start heap prof sample {era}"),
    (
        "HEAP_BIO_PROF_SAMPLE_BEGIN",
        "start heap prof sample {era} at time {census_time}",
    ),
    ("HEAP_PROF_SAMPLE_END", "end prof sample {era}"),
    (
        "HEAP_PROF_SAMPLE_STRING",
        "heap prof sample {profile}, residency {residency}, label {label}",
    ),
    (
        "HEAP_PROF_SAMPLE_COST_CENTRE",
        "heap prof sample {profile}, residency {residency}, cost centre stack {stack}",
    ),
    (
        "PROF_BEGIN",
        "start time profiling, tick interval {tick_interval} (ns)",
    ),
    (
        "PROF_SAMPLE_COST_CENTRE",
        "cap no {cap}, prof sample {tick}, cost centre stack {stack}",
    ),
    (
        "IPE",
        "Info Table: {info_table:x}:{closure_type}:{table_name} - {location}",
    ),
    ("CONC_MARK_BEGIN", "concurrent mark began"),
    (
        "CONC_MARK_END",
        "concurrent mark ended: marked {marked_objects} objects",
    ),
    ("CONC_SYNC_BEGIN", "post-mark synchronization began"),
    ("CONC_SYNC_END", "post-mark synchronization ended"),
    ("CONC_SWEEP_BEGIN", "concurrent sweep began"),
    ("CONC_SWEEP_END", "concurrent sweep ended"),
    (
        "CONC_UPD_REM_SET_FLUSH",
        "update remembered set flushed by {cap}",
    ),
    (
        "NONMOVING_HEAP_CENSUS",
        "nonmoving heap census {block_size}: {active_segments} active segments, {filled_segments} filled segments, {live_blocks} live blocks",
    ),
    (
        "NONMOVING_PRUNED_SEGMENTS",
        "nonmoving segments pruned: {pruned_segments} pruned segments, {free_segments} free segments retained",
    ),
    ("TICKY_COUNTER_BEGIN_SAMPLE", "ticky begin counter sample"),
    (
        "TICKY_COUNTER_SAMPLE",
        "ticky counter sample {counter}: entry count: {entries}, {allocs} allocs, {allocd} allocd",
    ),
    (
        "TICKY_COUNTER_DEF",
        "ticky counter definition {counter}, arity: {arity}, def kinds: {arg_kinds}, name: {name}, itbl: {info_table:x}",
    ),
    ("VERSION", "compiler version is {version}"),
    ("PROGRAM_INVOCATION", "program invocation: {command_line}"),
    (
        "CREATE_MACHINE",
        "creating machine {machine} at {real_time}",
    ),
    ("KILL_MACHINE", "killing machine {machine}"),
    ("CREATE_PROCESS", "creating process {process}"),
    ("KILL_PROCESS", "killing process {process}"),
    (
        "ASSIGN_THREAD_TO_PROCESS",
        "assigning thread {thread} to process {process}",
    ),
    ("EDEN_START_RECEIVE", "starting to receive"),
    ("EDEN_END_RECEIVE", "stop receiving"),
    (
        "SEND_MESSAGE",
        "sending message with tag {message_tag} from process {sender_process}, thread {sender_thread} to machine {receiver_machine}, process {receiver_process} on inport {receiver_port}",
    ),
    (
        "RECEIVE_MESSAGE",
        "receiving message with tag {message_tag} at process {receiver_process}, inport {receiver_port} from machine {sender_machine}, process {sender_process}, thread {sender_thread} with size {words}",
    ),
    (
        "SEND_RECEIVE_LOCAL_MESSAGE",
        "sending/receiving message with tag {message_tag} from process {sender_process}, thread {sender_thread} to process {receiver_process} on inport {receiver_port}",
    ),
    (
        "MER_START_PAR_CONJ",
        "Start a parallel conjunction 0x{conjunction:x}, static_id: {string_id}",
    ),
    ("MER_END_PAR_CONJ", "End par conjunction: 0x{conjunction:x}"),
    (
        "MER_END_PAR_CONJUNCT",
        "End par conjunct: 0x{conjunction:x}",
    ),
    (
        "MER_SPARK_CREATE",
        "Create spark for conjunction: 0x{conjunction:x} spark: 0x{spark:x}",
    ),
    (
        "MER_LOOKING_FOR_GLOBAL_CONTEXT",
        "Looking for global thread to resume",
    ),
    ("MER_WORK_STEALING", "Trying to steal a spark"),
    (
        "MER_RELEASE_CONTEXT",
        "Releasing thread {thread} to the free pool",
    ),
    // ghc-events is wrong about these two. It does not know Mercury's older numbering, so it takes
    // tag 40 for GHC's SPARK_FIZZLE, and for tag 39 prints only the header's description.
    ("MER_CALLING_MAIN", "spark fizzled"),
    ("INTERN_STRING", "Register an id->string mapping"),
];

/// How it words the values of enumerations, where that is not as we name them.
const NAMES: &[(&str, &str)] = &[
    ("HeapOverflow", "heap overflow"),
    ("StackOverflow", "stack overflow"),
    ("ThreadYielding", "thread yielding"),
    ("ThreadBlocked", "thread blocked"),
    ("ThreadFinished", "thread finished"),
    ("ForeignCall", "making a foreign call"),
    ("BlockedOnMVar", "blocked on an MVar"),
    ("BlockedOnMVarRead", "blocked reading an MVar"),
    (
        "BlockedOnBlackHole",
        "blocked on black hole owned by thread {info}",
    ),
    ("BlockedOnWrite", "blocked on I/O write"),
    ("CostCentre", "cost centre"),
    ("Module", "module"),
    ("ClosureDescr", "closure description"),
    ("TypeDescr", "type description"),
    ("Biography", "biography"),
    ("Data", "DataMes"),
];

fn lookup(list: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    list.iter()
        .find(|(known, _)| *known == key)
        .map(|&(_, words)| words)
}

fn number(value: &Value) -> u64 {
    value
        .as_u64()
        .unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

fn fill(template: &str, fields: &Value) -> String {
    let mut pieces = template.split(['{', '}']);
    let mut text = String::new();
    while let Some(literal) = pieces.next() {
        text += literal;
        let Some(key) = pieces.next() else { break };
        let is_enumeration = ["status", "breakdown", "message_tag"].contains(&key);
        text += &match (key.strip_suffix(":x"), &fields[key]) {
            (Some(key), _) => format!("{:x}", number(&fields[key])),
            (_, Value::String(name)) if is_enumeration => {
                lookup(NAMES, name).map_or(name.clone(), |words| fill(words, fields))
            }
            (_, Value::String(string)) => string.clone(),
            (_, Value::Array(ids)) => ids
                .iter()
                .map(Value::to_string)
                .collect::<Vec<_>>()
                .join(", "),
            (_, other) => number(other).to_string(),
        };
    }
    text
}

/// An event as ghc-events would show it, or `None` for one that the reference files leave out.
fn worded(event: &Value) -> Option<String> {
    let name = event["event"].as_str().unwrap();
    let mut fields = event["fields"].clone();
    let mut suffix = String::new();
    match name {
        "PROGRAM_ARGS" | "PROGRAM_ENV" => return None,
        "GC_STATS_GHC" if !fields["par_balanced_copied"].is_null() => {
            suffix = fill(", {par_balanced_copied} bytes balanced par copied", &fields);
        }
        "HEAP_PROF_COST_CENTRE" if fields["flags"] == 0x63 => suffix = " CAF".into(),
        "NONMOVING_HEAP_CENSUS" if fields["block_size"].is_null() => {
            fields["block_size"] = (1u64 << number(&fields["log_block_size"])).into();
        }
        // It shows a field that the writer did not have as 0.
        "TICKY_COUNTER_DEF" if fields["info_table"].is_null() => fields["info_table"] = 0.into(),
        "USER_BINARY_MSG" => {
            let bytes = match &fields["message"] {
                Value::String(text) => text.clone().into_bytes(),
                other => hex::decode(other["hex"].as_str().unwrap()).unwrap(),
            };
            let shown = bytes.iter().map(|&byte| {
                if (b' '..=b'~').contains(&byte) {
                    char::from(byte)
                } else {
                    '.'
                }
            });
            fields["message"] = shown.collect::<String>().into();
        }
        _ => {}
    }
    let template = lookup(WORDING, name).unwrap_or_else(|| panic!("no wording for {event}"));
    let mut text = fill(template, &fields) + &suffix;
    // The references of logs from before GHC 7.2 come from a release that showed no size.
    if fields["status"] == "StackOverflow" && !fields["info"].is_null() {
        text = text.replace(')', &format!(", size {})", fields["info"]));
    }
    let cap = event["cap"]
        .as_u64()
        .map_or(String::new(), |cap| format!("cap {cap}: "));
    Some(format!("{}: {cap}{text}", number(&event["time"])))
}

#[test]
#[ignore = "needs ../shared"]
fn every_value_agrees_with_the_reference_files() {
    let mut compared = 0;
    for entry in fs::read_dir(shared("public/haskell-ghc-events/test")).unwrap() {
        let reference = entry.unwrap().path();
        if reference
            .extension()
            .is_none_or(|extension| extension != "reference")
        {
            continue;
        }
        // Lines with equal times come in another order, so they are counted.
        let mut balance: BTreeMap<String, i32> = BTreeMap::new();
        let text = fs::read_to_string(&reference).unwrap();
        let lines = text.lines().skip_while(|&line| line != "Events:").skip(1);
        for line in lines.filter(|line| !line.is_empty() && !line.contains(": event block: ")) {
            *balance.entry(line.trim().into()).or_default() += 1;
        }
        for line in events(reference.with_extension(""))
            .iter()
            .filter_map(worded)
        {
            *balance.entry(line.trim().into()).or_default() -= 1;
        }
        let differences: Vec<_> = balance
            .into_iter()
            .filter(|&(_, surplus)| surplus != 0)
            .take(8)
            .collect();
        assert_eq!(
            differences,
            [],
            "{}: +1 is theirs, -1 is ours",
            reference.display()
        );
        compared += 1;
    }
    assert_eq!(compared, 29);
}
