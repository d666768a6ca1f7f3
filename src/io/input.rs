//! Opens a file or standard input, and unpacks it if it is compressed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::escape::Escaped;
use super::gzip::Gzip;
use super::limits;
use super::progress::Progress;
use super::relay::ReadAhead;

/// How many bytes [`Input::head`] has: enough to tell the formats apart, and few enough that a
/// live stream is not kept waiting.
const HEAD: usize = 32;

/// A smaller file is not worth starting a thread for.
const READ_AHEAD_FROM: u64 = 1 << 20;

type Source = Box<dyn Read + Send>;

/// The unpacked bytes of one input.
pub(crate) struct Input {
    name: String,
    head: Vec<u8>,
    bytes: Source,
    is_live: bool,
}

impl Input {
    /// Opens `path`, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Input> {
        Input::open_with_progress(path, &Progress::hidden())
    }

    /// As [`Input::open`], counting the bytes of the file in `progress`.
    pub(crate) fn open_with_progress(path: &Path, progress: &Progress) -> Result<Input> {
        Input::open_file_with(path, |name, file, len| {
            progress.bar().inc_length(len);
            let mut input = Input::new(name, Box::new(progress.bar().wrap_read(file)))?;
            if len >= READ_AHEAD_FROM {
                input.bytes = Box::new(ReadAhead::new(input.bytes));
            }
            Ok(input)
        })
    }

    /// As [`Input::open`], but reads an ordinary file through a `follower`, which waits for more.
    pub(crate) fn follow<R: Read + Send + 'static>(
        path: &Path,
        follower: fn(&Path, File) -> io::Result<R>,
    ) -> Result<Input> {
        Input::open_file_with(path, |name, file, _| {
            let follower = follower(path, file).with_context(|| format!("cannot follow {name}"))?;
            Input::live(name, Box::new(follower))
        })
    }

    /// Opens a pipe or device, and leaves an ordinary file to `open_file`, with name and length.
    fn open_file_with(
        path: &Path,
        open_file: impl FnOnce(String, File, u64) -> Result<Input>,
    ) -> Result<Input> {
        let name = display_name(path);
        if is_standard_stream(path) {
            return Input::live(name, Box::new(io::stdin()));
        }
        let cannot_open = || format!("cannot open {name}");
        let file = File::open(path).with_context(cannot_open)?;
        let metadata = file.metadata().with_context(cannot_open)?;
        ensure!(!metadata.is_dir(), "{name} is a folder, not a file");
        if metadata.is_file() {
            open_file(name, file, metadata.len())
        } else {
            Input::live(name, Box::new(file))
        }
    }

    fn live(name: String, source: Source) -> Result<Input> {
        Ok(Input {
            is_live: true,
            ..Input::new(name, source)?
        })
    }

    pub(crate) fn new(name: String, source: Source) -> Result<Input> {
        let source = unpacked(source).with_context(|| format!("cannot unpack {name}"))?;
        let (head, bytes) = peek(source, HEAD);
        Ok(Input {
            name,
            head,
            bytes: Box::new(bytes),
            is_live: false,
        })
    }

    /// The name to show, safe for a terminal.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether the bytes may come as a running program writes them.
    pub(crate) fn is_live(&self) -> bool {
        self.is_live
    }

    /// The first 32 bytes, or all if there are fewer. Reading starts before them.
    pub(crate) fn head(&self) -> &[u8] {
        &self.head
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // `Reader` expects its caller to try again after these two, which no command does.
        self.bytes.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => io::Error::other(error),
            _ => error,
        })
    }
}

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Refuses `paths` that name standard input more than once.
pub(crate) fn ensure_stdin_once(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let is_stdin = |path: &_| is_standard_stream(AsRef::as_ref(path));
    let count = paths.into_iter().filter(is_stdin).count();
    ensure!(count <= 1, "standard input can be read only once");
    Ok(())
}

/// A path as messages show it.
pub(crate) fn display_name(path: &Path) -> String {
    Escaped(path.as_os_str().as_encoded_bytes()).to_string()
}

/// Returns the first `count` bytes, and a reader that starts with them again. If reading them
/// failed, that reader fails at the same place.
pub(crate) fn peek<R: Read>(mut source: R, count: usize) -> (Vec<u8>, impl Read + use<R>) {
    let mut head = Vec::new();
    let read = source.by_ref().take(count as u64).read_to_end(&mut head);
    // A terminal would wait for more input after its end.
    let rest = source.take(if head.len() == count { u64::MAX } else { 0 });
    let again = io::Cursor::new(head.clone()).chain(Failed(read.err()));
    (head, again.chain(rest))
}

/// Reads as the error, if there is one, and then as empty.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Puts a decoder in front of `source` if it starts as gzip or zstd does.
fn unpacked(source: Source) -> io::Result<Source> {
    let (magic, bytes) = peek(source, 4);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(Unpack("gzip", Gzip::new(bytes))),
        // A frame, or the skippable frame that `pzstd` starts with.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::new(bytes)?;
            decoder.window_log_max(limits::ZSTD_WINDOW.ilog2())?;
            Box::new(Unpack("zstd", decoder))
        }
        _ => Box::new(bytes),
    })
}

/// A decoder, with the name of its format for its errors.
struct Unpack<R>(&'static str, R);

impl<R: Read> Read for Unpack<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let format = self.0;
        self.1.read(buffer).map_err(|error| {
            let message = match error.kind() {
                _ if error.raw_os_error().is_some() => return error,
                io::ErrorKind::UnexpectedEof => format!("the {format} data is cut short"),
                _ if error.to_string().contains("too much memory") => format!(
                    "the {format} data needs a window of over {} MiB; unpack it with `zstd -d --long=31`",
                    limits::ZSTD_WINDOW >> 20
                ),
                _ => format!("the {format} data is corrupt: {error}"),
            };
            io::Error::other(BadCompression(message))
        })
    }
}

/// Compressed data cannot be unpacked, which is a fault of the file.
#[derive(Debug)]
pub(crate) struct BadCompression(pub(crate) String);

impl std::fmt::Display for BadCompression {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadCompression {}
