//! A progress bar that appears only on a terminal, and only once work has taken a while.

use std::io::{self, IsTerminal, Seek, Write};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use same_file::Handle;

const DELAY: Duration = Duration::from_millis(700);

/// The seconds between two lines of [`Progress::tell`].
const LINE_PERIOD: u64 = 5;

/// Progress on standard error. The bar is cleared when this is dropped.
pub(crate) struct Progress(Arc<ProgressBar>);

impl Progress {
    pub(crate) fn hidden() -> Progress {
        Progress(Arc::new(ProgressBar::hidden()))
    }

    /// Counts the bytes read of the inputs that are opened with it.
    pub(crate) fn of_bytes() -> Progress {
        Progress::new(0, "{wide_bar} {bytes} of {total_bytes}, {eta} left")
    }

    /// Counts `steps` calls of `bar().inc(1)`.
    pub(crate) fn of_steps(steps: u64) -> Progress {
        Progress::new(steps, "{wide_bar} {pos} of {len} {msg}")
    }

    pub(crate) fn new(length: u64, template: &str) -> Progress {
        let style =
            ProgressStyle::with_template(template).expect("the template is a valid constant");
        let bar = ProgressBar::with_draw_target(Some(length), ProgressDrawTarget::hidden());
        let bar = Arc::new(bar.with_style(style));
        if io::stderr().is_terminal() {
            let later = Arc::downgrade(&bar);
            thread::spawn(move || {
                thread::sleep(DELAY);
                let Some(bar) = later.upgrade() else { return };
                if bar.length() != Some(0) && !bar.is_finished() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
            });
        }
        Progress(bar)
    }

    /// Shows how far the work has got. Where there is no terminal, as in CI, it prints a line now
    /// and then.
    pub(crate) fn tell(&self, message: String) {
        let bar = &self.0;
        bar.tick();
        let period = bar.elapsed().as_secs() / LINE_PERIOD;
        if !io::stderr().is_terminal() && period > bar.position() {
            bar.set_position(period);
            drop(writeln!(
                io::stderr(),
                "{} s: {message}",
                bar.elapsed().as_secs()
            ));
        }
        bar.set_message(message);
    }

    pub(crate) fn bar(&self) -> &ProgressBar {
        &self.0
    }

    /// Standard output. Unless that is a file, the bar is cleared before the first write, because
    /// the text may reach the same screen, as through `less`.
    pub(crate) fn stdout(&self) -> impl Write + Send + use<> {
        let is_stored = !io::stdout().is_terminal()
            && Handle::stdout().is_ok_and(|out| out.as_file().stream_position().is_ok());
        Stdout {
            in_the_way: (!is_stored).then(|| Arc::clone(&self.0)),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

struct Stdout {
    /// The bar to clear before the first write.
    in_the_way: Option<Arc<ProgressBar>>,
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(bar) = self.in_the_way.take() {
            bar.finish_and_clear();
        }
        io::stdout().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
