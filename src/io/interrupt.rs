//! Work to do when the user interrupts the program, which then exits with 128 plus the signal.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

type Actions = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

static ACTIONS: Mutex<Actions> = Mutex::new(BTreeMap::new());

/// Keeps an action registered until it is dropped.
#[must_use]
pub(crate) struct Cleanup(u64);

/// Runs `action` on SIGINT, SIGTERM or SIGHUP, newest action first.
///
/// Other threads that register or drop a [`Cleanup`] meanwhile wait for the exit, so an action
/// must do neither.
pub(crate) fn on_interrupt(action: impl FnOnce() + Send + 'static) -> Cleanup {
    register(&mut actions(), action)
}

/// Makes something along with the action that undoes it, so that no interrupt falls in between.
pub(crate) fn make_undoable<T, A: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> io::Result<(T, A)>,
) -> io::Result<(T, Cleanup)> {
    let mut actions = actions();
    let (made, undo) = make()?;
    Ok((made, register(&mut actions, undo)))
}

fn register(actions: &mut Actions, action: impl FnOnce() + Send + 'static) -> Cleanup {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    let key = NEXT.fetch_add(1, Ordering::Relaxed);
    actions.insert(key, Box::new(action));
    Cleanup(key)
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        actions().remove(&self.0);
    }
}

/// Makes a write past a limit on file size fail like any other, where SIGXFSZ would kill.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    drop(signal_hook::flag::register(SIGXFSZ, Default::default()));
}

fn actions() -> MutexGuard<'static, Actions> {
    static HANDLERS: Once = Once::new();
    // A failure is ignored, since without a handler an interrupt still ends the program.
    HANDLERS.call_once(|| {
        #[cfg(unix)]
        drop(handle_interrupts());
    });
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn handle_interrupts() -> io::Result<()> {
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].iter().chain(&hangup))?;
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            let mut actions = actions();
            while let Some((_, action)) = actions.pop_last() {
                action();
            }
            std::process::exit(128 + signal);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

/// Whether the parent, such as `nohup`, wants `signal` ignored. Without `unsafe`, only Linux can
/// be asked. Elsewhere assume so: to leave a temporary file is better than to stop such a job.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok())
        .is_none_or(|mask| mask >> (signal - 1) & 1 == 1)
}
