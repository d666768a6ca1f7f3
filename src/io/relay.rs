//! Reading, writing and sorting on a second thread, which exchanges buffers with this one.

use std::io::{self, Read, Write};
use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{Builder, JoinHandle, scope};

use super::cache::to_cache_line;

/// Large enough to be worth waking a thread for, and small enough to stay in the cache.
pub(super) const CHUNK: usize = 512 * 1024;
/// With this many buffers in reserve, neither thread waits if the other is late for a moment.
pub(super) const SPARES: usize = 4;

/// A thread that owns an `S`, and fills or empties each buffer that it is given, in order.
pub(super) struct Relay<T, S> {
    given: Sender<T>,
    done: Receiver<io::Result<T>>,
    /// Where no thread can be started, the job is done in this one.
    worker: Result<JoinHandle<Option<S>>, Job<T, S>>,
}

struct Job<T, S> {
    state: S,
    work: fn(&mut S, &mut T) -> io::Result<()>,
    to_do: Receiver<T>,
    done: Sender<io::Result<T>>,
}

impl<T, S> Job<T, S> {
    /// Works on one buffer, and says whether to go on.
    fn process(&mut self, mut buffer: T) -> bool {
        let result = (self.work)(&mut self.state, &mut buffer).map(|()| buffer);
        let has_failed = result.is_err();
        self.done.send(result).is_ok() && !has_failed
    }

    fn complete(mut self) -> S {
        while self.to_do.recv().is_ok_and(|buffer| self.process(buffer)) {}
        self.state
    }
}

impl<T: Send + 'static, S: Send + 'static> Relay<T, S> {
    /// Starts the work with the `spares`. It stops at its first failure.
    pub(super) fn start(
        state: S,
        spares: impl IntoIterator<Item = T>,
        work: fn(&mut S, &mut T) -> io::Result<()>,
    ) -> Self {
        Relay::start_on(Builder::new(), state, spares, work)
    }

    fn start_on(
        thread: Builder,
        state: S,
        spares: impl IntoIterator<Item = T>,
        work: fn(&mut S, &mut T) -> io::Result<()>,
    ) -> Self {
        let ((given, to_do), (give_back, done)) = (channel(), channel());
        spares.into_iter().for_each(|spare| drop(given.send(spare)));
        let job = Job {
            state,
            work,
            to_do,
            done: give_back,
        };
        // The job is sent once the thread has started. In the closure, it would be lost on a failure.
        let (hand_over, handed) = channel();
        let worker = match thread.spawn(move || handed.recv().ok().map(Job::complete)) {
            Ok(thread) => hand_over.send(job).map(|()| thread).map_err(|job| job.0),
            Err(_) => Err(job),
        };
        Relay {
            given,
            done,
            worker,
        }
    }

    /// Gives `buffer` away, and puts in its place the next one that is done.
    pub(super) fn exchange(&mut self, buffer: &mut T) -> io::Result<()> {
        let stopped = || io::Error::other("the work stopped at an earlier failure");
        if let Err(job) = &mut self.worker {
            let next = job.to_do.try_recv().map_err(|_| stopped())?;
            job.process(next);
        }
        let done = self.done.recv().map_err(|_| stopped())??;
        // If the thread has failed since, a later call says so.
        drop(self.given.send(std::mem::replace(buffer, done)));
        Ok(())
    }

    /// Waits until every buffer is done.
    pub(super) fn finish(self) -> io::Result<S> {
        drop(self.given);
        let state = match self.worker {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(job) => Some(job.complete()),
        };
        self.done.iter().try_for_each(|result| result.map(drop))?;
        Ok(state.expect("the thread was handed its job"))
    }
}

/// Does the `work` on two items at once, or in turn where no thread can be started.
pub(crate) fn on_both<T: Send, R: Send>(
    [first, second]: &mut [T; 2],
    work: impl Fn(&mut T) -> R + Sync,
) -> [R; 2] {
    let (here, there) = scope(|scope| {
        let there = Builder::new().spawn_scoped(scope, || work(second));
        (work(first), there.map(|thread| thread.join()))
    });
    match there {
        Ok(joined) => [here, joined.unwrap_or_else(|panic| resume_unwind(panic))],
        Err(_) => [here, work(second)],
    }
}

/// Reads, and so unpacks, on another thread. It waits for whole chunks, so not for live input.
pub(super) struct ReadAhead<R> {
    relay: Relay<Chunk, R>,
    chunk: Chunk,
}

#[derive(Default)]
struct Chunk {
    bytes: Vec<u8>,
    unread: std::ops::Range<usize>,
    /// What came after the bytes, if not more bytes: the end, or a failure.
    stop: Option<io::Result<()>>,
}

impl<R: Read + Send + 'static> ReadAhead<R> {
    pub(super) fn new(source: R) -> Self {
        let spares = std::iter::repeat_with(Chunk::default).take(SPARES);
        let relay = Relay::start(source, spares, |source, chunk| {
            chunk.fill(source);
            Ok(())
        });
        let chunk = Chunk::default();
        ReadAhead { relay, chunk }
    }
}

impl Chunk {
    fn fill(&mut self, source: &mut impl Read) {
        self.bytes.resize(CHUNK + 64, 0);
        let start = to_cache_line(self.bytes.as_ptr().addr());
        self.unread = start..start;
        while self.stop.is_none() && self.unread.len() < CHUNK {
            match source.read(&mut self.bytes[self.unread.end..start + CHUNK]) {
                Ok(0) => self.stop = Some(Ok(())),
                Ok(count) => self.unread.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.stop = Some(Err(error)),
            }
        }
    }
}

impl<R: Send + 'static> Read for ReadAhead<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.unread.is_empty() {
            match &mut self.chunk.stop {
                Some(stop) => return std::mem::replace(stop, Ok(())).map(|()| 0),
                None => self.relay.exchange(&mut self.chunk)?,
            }
        }
        let count = (&self.chunk.bytes[self.chunk.unread.clone()]).read(buffer)?;
        self.chunk.unread.start += count;
        Ok(count)
    }
}

/// Writes on another thread, which it starts only once there is a whole chunk.
pub(crate) struct WriteBehind<W> {
    pending: Vec<u8>,
    /// The output is here until the thread starts, and then with the relay.
    output: Option<W>,
    relay: Option<Relay<Vec<u8>, W>>,
}

impl<W: Write + Send + 'static> WriteBehind<W> {
    pub(crate) fn new(output: W) -> Self {
        WriteBehind {
            pending: Vec::new(),
            output: Some(output),
            relay: None,
        }
    }

    /// A failure is reported by a later call.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() < CHUNK {
            return Ok(());
        }
        if let Some(output) = self.output.take() {
            let spares = vec![Vec::new(); SPARES];
            self.relay = Some(Relay::start(output, spares, |output, bytes| {
                output.write_all(bytes).map(|()| bytes.clear())
            }));
        }
        let relay = self.relay.as_mut();
        relay.map_or(Ok(()), |relay| relay.exchange(&mut self.pending))
    }

    /// Returns the output, with everything written to it.
    pub(crate) fn finish(self) -> io::Result<W> {
        let output = self.relay.map(Relay::finish).transpose()?.or(self.output);
        let mut output = output.expect("the output is here or with the relay");
        output.write_all(&self.pending)?;
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, ErrorKind, Read};

    use super::{Builder, CHUNK, ReadAhead, Relay, WriteBehind};

    fn bytes(len: usize) -> Vec<u8> {
        (0..len).map(|at| (at % 251) as u8).collect()
    }

    struct Failing;

    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(ErrorKind::TimedOut.into())
        }
    }

    #[test]
    fn every_byte_before_a_failed_read_arrives() {
        for len in [0, 1, CHUNK, 7 * CHUNK + 3] {
            let mut ahead = ReadAhead::new(Cursor::new(bytes(len)).chain(Failing));
            let mut read = Vec::new();
            assert_eq!(
                ahead.read_to_end(&mut read).unwrap_err().kind(),
                ErrorKind::TimedOut
            );
            assert!(read == bytes(len));
        }
    }

    #[test]
    fn the_work_is_done_where_no_thread_can_be_started() {
        let impossible = Builder::new().stack_size(isize::MAX as usize / 2);
        let mut relay = Relay::start_on(impossible, Vec::new(), [1, 2], |seen, number| {
            seen.push(*number);
            *number *= 10;
            Ok(())
        });
        assert!(relay.worker.is_err());
        let mut number = 3;
        relay.exchange(&mut number).unwrap();
        assert_eq!((number, relay.finish().unwrap()), (10, vec![1, 2, 3]));
    }

    #[test]
    fn bytes_are_written_in_order_or_the_failure_is_reported() {
        let write = |room: usize, bytes: &[u8]| {
            let mut behind = WriteBehind::new(Cursor::new(vec![0; room].into_boxed_slice()));
            bytes
                .chunks(5000)
                .try_for_each(|piece| behind.write(piece))?;
            behind.finish().map(Cursor::into_inner)
        };
        for len in [1, CHUNK, 9 * CHUNK + 3] {
            assert!(*write(len, &bytes(len)).unwrap() == bytes(len));
            for room in [0, len - 1] {
                assert_eq!(
                    write(room, &bytes(len)).unwrap_err().kind(),
                    ErrorKind::WriteZero
                );
            }
        }
    }
}
