//! Work to do when the user interrupts the program, which then exits with status 130.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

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
    static HANDLER: Once = Once::new();
    static NEXT: AtomicU64 = AtomicU64::new(0);
    // Without a handler an interrupt still ends the program, so a failure here is no reason to stop.
    HANDLER.call_once(|| drop(ctrlc::set_handler(clean_up_and_exit)));
    let key = NEXT.fetch_add(1, Ordering::Relaxed);
    actions().insert(key, Box::new(action));
    Cleanup(key)
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        actions().remove(&self.0);
    }
}

fn actions() -> MutexGuard<'static, Actions> {
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clean_up_and_exit() {
    let mut actions = actions();
    while let Some((_, action)) = actions.pop_last() {
        action();
    }
    std::process::exit(130);
}
