//! Running work without the GIL, while Python's thread listens to it and to signals.

use std::any::Any;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use burn_rbm_workflow::{Line, Result};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::exception;
use crate::relay::{Event, Relay};
use crate::spelling::Spelling;

/// How often Python looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Pools that no work is using, with the process that made each. Work never runs in rayon's global
/// pool, which has no threads after a fork.
static IDLE: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

/// How an estimator wants its work done, and told of.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Runner {
    threads: NonZeroUsize,
    pub(crate) spelling: Spelling,
    show: Py<PyAny>,
    warn: Py<PyAny>,
}

#[pymethods]
impl Runner {
    #[new]
    fn new(
        threads: NonZeroUsize,
        parameters: HashMap<String, String>,
        others: String,
        show: Py<PyAny>,
        warn: Py<PyAny>,
    ) -> Self {
        Self {
            threads,
            spelling: Spelling { parameters, others },
            show,
            warn,
        }
    }

    /// The cores that this process may use.
    #[staticmethod]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }
}

impl Runner {
    /// At a signal it returns at once, and the `work` ends the next time that it reports.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Relay) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let pool = take_pool(self.threads)?;
        burn_rbm::set_threads(self.threads);
        let (events, heard) = channel();
        let (outcomes, outcome) = channel();
        let relay = Relay::new(events);
        let own = relay.clone();
        pool.spawn(move || {
            let _ = outcomes.send(catch_unwind(AssertUnwindSafe(|| work(own.clone()))));
            own.send(Event::Done);
        });
        self.listen(py, heard).inspect_err(|_| relay.cancel())?;
        idle().push((process::id(), pool));
        match outcome.recv().unwrap_or_else(|lost| Err(Box::new(lost))) {
            Ok(outcome) => outcome.map_err(|error| exception(error, &self.spelling)),
            Err(panic) => Err(bug(&*panic)),
        }
    }

    fn listen(&self, py: Python<'_>, mut events: Receiver<Event>) -> PyResult<()> {
        loop {
            let waiting = &mut events;
            let event = py.detach(move || waiting.recv_timeout(POLL));
            py.check_signals()?;
            let (listener, text) = match event {
                Err(_) => continue,
                Ok(Event::Done) => return Ok(()),
                Ok(Event::Line(Line::Warning(text))) => (&self.warn, text),
                Ok(Event::Line(Line::Epoch(text) | Line::Progress(text) | Line::Note(text))) => {
                    (&self.show, text)
                }
            };
            listener.call1(py, (self.spelling.spell(text),))?;
        }
    }
}

/// It is locked only under the GIL, and so never while Python forks.
fn idle() -> std::sync::MutexGuard<'static, Vec<(u32, ThreadPool)>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_pool(threads: NonZeroUsize) -> PyResult<ThreadPool> {
    let fits = |(owner, pool): &(u32, ThreadPool)| {
        *owner == process::id() && pool.current_num_threads() == threads.get()
    };
    let mut idle = idle();
    if let Some(place) = idle.iter().position(fits) {
        return Ok(idle.swap_remove(place).1);
    }
    let builder = ThreadPoolBuilder::new().num_threads(threads.get());
    let pool = builder.stack_size(STACK_BYTES).build();
    pool.map_err(|cause| PyRuntimeError::new_err(format!("cannot start the threads: {cause}")))
}

fn bug(panic: &(dyn Any + Send)) -> PyErr {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied());
    let message = message.unwrap_or("no message");
    PyRuntimeError::new_err(format!(
        "burn_rbm has a bug, so please report this: {message}"
    ))
}
