//! Turns the library's errors, and any panic, into Python's usual exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{
    PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError,
};
use pyo3::prelude::*;
use toruslife::{Error, Setting};

pub fn exception(error: Error) -> PyErr {
    let message =
        format!("{error}{}", advice(&error).map_or(String::new(), |it| format!("\n{it}")));
    match error {
        // Python chooses the subclass, such as `FileNotFoundError`, by the number.
        Error::Read { path, source, .. } | Error::Write { path, source, .. }
            if cfg!(unix) && source.raw_os_error().is_some() =>
        {
            let reason = source.to_string();
            let reason = reason.split(" (os error").next().unwrap_or_default().to_owned();
            PyOSError::new_err((source.raw_os_error(), reason, path.into_os_string()))
        }
        Error::Read { source, .. } if source.raw_os_error().is_some() => {
            std::io::Error::new(source.kind(), message).into()
        }
        Error::Write { source, .. } => std::io::Error::new(source.kind(), message).into(),
        Error::TooLarge { .. } | Error::OutOfMemory { .. } | Error::MemoryRefused { .. } => {
            PyMemoryError::new_err(message)
        }
        Error::NoAdapter | Error::Forked | Error::Gpu(_) | Error::System(_) => {
            PyRuntimeError::new_err(message)
        }
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        _ => PyValueError::new_err(message),
    }
}

/// The argument that may fix an error.
fn advice(error: &Error) -> Option<&'static str> {
    Some(match (error, error.setting()) {
        (Error::Forked, _) => {
            "start the workers with multiprocessing.get_context('spawn'), or use engine='cpu'"
        }
        (Error::UnknownPattern { .. }, _) => "Pattern.open(path) reads a file",
        (_, Some(Setting::Size)) => "size= and topology= set the grid of a World",
        (_, Some(Setting::Rule)) => "rule= sets the rule",
        (_, Some(Setting::RulesFolder)) => "rule= also takes the path of a .rule file",
        (_, Some(Setting::Engine)) => "engine='auto' chooses an engine that supports it",
        (_, Some(Setting::Memory)) => "memory= sets the limit of a World",
        _ => return None,
    })
}

/// PyO3 would raise an exception that `except Exception` does not catch.
pub fn without_panic<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        PyRuntimeError::new_err(format!("toruslife has met a bug of its own: {text}"))
    })
}
