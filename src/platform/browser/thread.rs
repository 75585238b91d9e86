//! Cooperative threads on the page's one thread.
//!
//! A thread that waits is suspended, and the browser's event loop and the other threads run
//! meanwhile. A browser without JSPI cannot do that. There, a spawned thread runs to its end at
//! once, and the page uses nothing that it would have to wait for, such as WebGPU.

use std::cell::Cell;
use std::pin::pin;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use js_sys::{Function, Promise};
use wasm_bindgen::JsValue;

use super::page;
pub(crate) use super::page::wake;
use crate::platform::Instant;

/// Whether a thread pool can be started.
pub(crate) const HAS_POOLS: bool = false;

/// How long a thread computes before the others get a turn.
const TIME_SLICE: Duration = Duration::from_millis(12);

thread_local! {
    /// When the running thread last got its turn.
    static RESUMED: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub(crate) fn process_id() -> u32 {
    0
}

/// The value of the promise, unless it is rejected or the browser cannot wait.
fn wait_for(promise: &Promise) -> Option<JsValue> {
    #[expect(deprecated, reason = "wasm-bindgen marks its JSPI support as experimental")]
    let value = page::can_suspend().then(|| js_sys::futures::jspi_block_on_promise(promise));
    RESUMED.set(Some(Instant::now()));
    value?.ok()
}

struct Resolver(Function);

impl Wake for Resolver {
    fn wake(self: Arc<Self>) {
        self.0.call0(&JsValue::UNDEFINED).expect("resolving a promise does not throw");
    }
}

pub(crate) fn block_on<F: IntoFuture>(future: F) -> F::Output {
    let mut future = pin!(future.into_future());
    loop {
        let mut waker = Waker::noop().clone();
        let woken = Promise::new(&mut |resolve, _| waker = Arc::new(Resolver(resolve)).into());
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        wait_for(&woken).expect("without JSPI, the page starts nothing that is asynchronous");
    }
}

/// See `page::pause`.
pub(crate) fn pause(time: Duration, wakes: bool) -> Promise {
    page::pause(time.as_secs_f64() * 1e3, wakes)
}

pub(crate) fn sleep(time: Duration) {
    wait_for(&pause(time, false));
}

pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) {
    if !page::can_suspend() {
        return work();
    }
    js_sys::futures::spawn_local(async {
        RESUMED.set(Some(Instant::now()));
        work();
        wake();
    });
}

/// What a spawned thread sends as it ends, if it does so within this time.
pub(crate) fn join<T>(done: &Receiver<T>, timeout: Duration) -> Option<T> {
    let started = Instant::now();
    loop {
        let (result, left) = (done.try_recv().ok(), timeout.saturating_sub(started.elapsed()));
        if result.is_some() || left.is_zero() {
            return result;
        }
        wait_for(&pause(left, true))?;
    }
}

/// Long loops call this, to keep the page alive.
pub(crate) fn yield_if_due() {
    // A task that rayon has queued points into this stack, which is moved while it is suspended.
    if RESUMED.get().is_some_and(|time| time.elapsed() > TIME_SLICE)
        && rayon_core::current_thread_has_pending_tasks() != Some(true)
    {
        sleep(Duration::ZERO);
    }
}

/// Waits like `pause`, on a stack that need not be suspendable.
pub(crate) async fn idle(time: Duration) {
    pause(time, true).await.expect("a pause is never rejected");
    RESUMED.set(Some(Instant::now()));
}

/// For a lock that may be held while a thread waits. `Mutex::lock` would panic if it is.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    loop {
        match mutex.try_lock() {
            Ok(guard) => return guard,
            Err(_) => sleep(TIME_SLICE),
        }
    }
}
