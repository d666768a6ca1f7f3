//! Runs another program with bounded time and output, and leaves no process behind.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::interrupt::{self, Cleanup};

/// The longest wait before checking again whether the program has ended.
const POLL: Duration = Duration::from_millis(20);

/// How long to wait for output after the end. Only a process that left the group can delay it.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) time: Duration,
    /// Of standard output and standard error together, in bytes.
    pub(crate) output: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Status(i32),
    Signal(i32),
    TimedOut,
    TooMuchOutput,
}

/// How a program ended, and what it had printed by then.
#[derive(Clone, Debug)]
pub(crate) struct Finished {
    pub(crate) ending: Ending,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: Vec<u8>,
}

impl Ending {
    /// Whether this is how a shell says that it cannot find or cannot execute a program.
    pub(crate) fn is_missing_command(self) -> bool {
        matches!(self, Ending::Status(126 | 127))
    }

    fn of(status: ExitStatus) -> Ending {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Ending::Signal(signal);
        }
        Ending::Status(status.code().unwrap_or(-1))
    }
}

/// Completes a sentence, as in "the decoder timed out".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Status(status) => write!(f, "exited with status {status}"),
            Ending::Signal(signal) => write!(f, "was killed by signal {signal}"),
            Ending::TimedOut => f.write_str("timed out"),
            Ending::TooMuchOutput => f.write_str("printed too much"),
        }
    }
}

/// The command that runs `line` in the system's shell.
pub(crate) fn shell(line: &str) -> Command {
    let (program, flag) = if cfg!(windows) {
        ("cmd", "/C")
    } else {
        ("/bin/sh", "-c")
    };
    let mut command = Command::new(program);
    command.args([flag, line]);
    command
}

/// Runs `command` in a process group of its own, and kills the group at the end or on an interrupt.
///
/// Without `input`, its standard input is empty. Fails only if the program cannot be started.
pub(crate) fn run(command: Command, input: Option<&[u8]>, bounds: Bounds) -> io::Result<Finished> {
    run_with_pauses(command, input, &[], bounds)
}

/// As [`run`], but the input pauses at each of these offsets. The pauses do not count as its time.
pub(crate) fn run_with_pauses(
    mut command: Command,
    input: Option<&[u8]>,
    pauses: &[usize],
    mut bounds: Bounds,
) -> io::Result<Finished> {
    bounds.time = (bounds.time).saturating_add((0..pauses.len()).map(pause).sum());
    let (sender, pieces) = mpsc::sync_channel(4);
    command
        .stdin(input.map_or(Ok(Stdio::null()), |it| pipe_from(it, pauses))?)
        .stdout(pipe_to(0, sender.clone())?)
        .stderr(pipe_to(1, sender)?);
    let group = Group::spawn(command)?;
    let started = Instant::now();
    let mut output = Capture {
        pieces,
        streams: Default::default(),
        limit: bounds.output,
    };

    let mut wait = Duration::from_micros(50);
    let mut ending = loop {
        if !output.receive() {
            thread::sleep(wait);
            wait = POLL.min(2 * wait);
        }
        if let Some(status) = lock(&group.leader).try_wait()? {
            break Ending::of(status);
        } else if output.is_full() || started.elapsed() >= bounds.time {
            break Ending::TimedOut;
        }
    };
    drop(group);
    let ended = Instant::now();
    while !output.is_full() && ended.elapsed() < GRACE && output.receive() {}
    if output.is_full() {
        ending = Ending::TooMuchOutput;
    }
    let [stdout, stderr] = output.streams;
    Ok(Finished {
        ending,
        stdout,
        stderr,
    })
}

/// A program and whatever it starts, all killed when this is dropped.
struct Group {
    leader: Arc<Mutex<Box<dyn ChildWrapper>>>,
    _cleanup: Cleanup,
}

impl Group {
    fn spawn(command: Command) -> io::Result<Group> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        let (leader, _cleanup) = interrupt::make_undoable(|| {
            let leader = Arc::new(Mutex::new(command.spawn()?));
            Ok((leader.clone(), move || drop(lock(&leader).start_kill())))
        })?;
        Ok(Group { leader, _cleanup })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // It fails if the group is empty already.
        drop(lock(&self.leader).kill());
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A piece of standard output (0) or standard error (1).
type Piece = (usize, Vec<u8>);

/// What a program has printed so far.
struct Capture {
    pieces: Receiver<Piece>,
    streams: [Vec<u8>; 2],
    limit: usize,
}

impl Capture {
    /// Waits a moment for one piece, and says whether more may come.
    fn receive(&mut self) -> bool {
        match self.pieces.recv_timeout(POLL) {
            Ok((stream, bytes)) => self.streams[stream].extend(bytes),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return false,
        }
        true
    }

    fn is_full(&self) -> bool {
        self.streams.iter().map(Vec::len).sum::<usize>() > self.limit
    }
}

/// A pipe from which a program can read as much of `input` as it likes.
fn pipe_from(input: &[u8], pauses: &[usize]) -> io::Result<Stdio> {
    let ((reader, mut writer), input, pauses) = (io::pipe()?, input.to_vec(), pauses.to_vec());
    thread::Builder::new().spawn(move || {
        let mut written = 0;
        for (index, offset) in pauses.into_iter().enumerate() {
            writer.write_all(&input[written..offset])?;
            written = offset;
            thread::sleep(pause(index));
        }
        writer.write_all(&input[written..])
    })?;
    Ok(reader.into())
}

/// The first pause is long enough for a program to start, so that it sees the pieces one by one.
fn pause(index: usize) -> Duration {
    Duration::from_millis(if index == 0 { 400 } else { 2 })
}

/// A pipe that passes whatever a program writes to it on to `sender`.
fn pipe_to(stream: usize, sender: SyncSender<Piece>) -> io::Result<Stdio> {
    let (mut reader, writer) = io::pipe()?;
    let mut buffer = vec![0; 64 * 1024];
    thread::Builder::new().spawn(move || {
        loop {
            match reader.read(&mut buffer) {
                Ok(count @ 1..) if sender.send((stream, buffer[..count].to_vec())).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    })?;
    Ok(writer.into())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const AMPLE: Bounds = Bounds {
        time: Duration::from_secs(60),
        output: 1 << 20,
    };

    fn ending(line: &str, bounds: Bounds) -> Ending {
        run(shell(line), None, bounds).unwrap().ending
    }

    #[test]
    fn input_larger_than_a_pipe_comes_back() {
        let input = vec![7; 300_000];
        let finished = run(shell("cat; echo no >&2; exit 3"), Some(&input), AMPLE).unwrap();
        assert_eq!(finished.ending, Ending::Status(3));
        assert_eq!(
            (finished.stdout, finished.stderr),
            (input, b"no\n".to_vec())
        );
    }

    #[test]
    fn each_ending_is_told_apart() {
        let brief = Bounds {
            time: Duration::from_millis(50),
            ..AMPLE
        };
        assert_eq!(ending("kill -9 $$", AMPLE), Ending::Signal(9));
        assert_eq!(ending("sleep 600", brief), Ending::TimedOut);
        assert_eq!(ending("yes", AMPLE), Ending::TooMuchOutput);
        assert!(ending("./no-such-program", AMPLE).is_missing_command());
    }

    #[test]
    fn a_process_in_the_background_does_not_outlive_the_run() {
        let (mut reader, writer) = io::pipe().unwrap();
        let mut command = shell("sleep 600 &");
        command.stdout(writer);
        let group = Group::spawn(command).unwrap();
        lock(&group.leader).wait().unwrap();
        drop(group);
        // The pipe closes only when `sleep` is gone.
        assert_eq!(reader.read(&mut [0]).unwrap(), 0);
    }
}
