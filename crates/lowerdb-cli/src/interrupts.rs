//! Puts off Ctrl-C and a request to terminate while a file is half-written.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

struct Flags {
    may_end: Arc<AtomicBool>,
    /// The signal that has come, or 0.
    pending: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { may_end: Arc::new(true.into()), pending: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, flags.pending.clone(), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, flags.may_end.clone()))
            .expect("these signals can always be handled");
    }
    // Past `ulimit -f` a write then fails like one to a full disk.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).expect("this signal can always be handled");
    flags
});

/// How many threads are putting signals off.
static DEFERRALS: Mutex<usize> = Mutex::new(0);

struct Deferral;

/// A signal that comes during `work` ends the process just after it, and after that of other threads.
pub(crate) fn deferred<R>(work: impl FnOnce() -> R) -> R {
    let deferral = Deferral::new();
    if FLAGS.pending.load(Ordering::SeqCst) != 0 {
        // Threads that took turns to begin files would put the end off for ever.
        drop(deferral);
        loop {
            std::thread::park();
        }
    }
    work()
}

impl Deferral {
    fn new() -> Self {
        let mut count = DEFERRALS.lock();
        *count += 1;
        FLAGS.may_end.store(false, Ordering::SeqCst);
        Self
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut count = DEFERRALS.lock();
        *count -= 1;
        if *count == 0 {
            FLAGS.may_end.store(true, Ordering::SeqCst);
            match FLAGS.pending.load(Ordering::SeqCst) {
                0 => {}
                signal => _ = low_level::emulate_default_handler(signal as i32),
            }
        }
    }
}
