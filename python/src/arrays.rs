//! NumPy arrays of states, and stepping stacks of them.

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use toruslife::{Batch, EngineKind, Error, Interrupt, Rule};

use crate::call;
use crate::options::Options;

/// An aligned array in row-major order. The package passes Booleans as bytes.
#[derive(FromPyObject)]
pub enum States<'py> {
    U8(PyReadonlyArrayDyn<'py, u8>),
    I64(PyReadonlyArrayDyn<'py, i64>),
    I8(PyReadonlyArrayDyn<'py, i8>),
    I32(PyReadonlyArrayDyn<'py, i32>),
    U32(PyReadonlyArrayDyn<'py, u32>),
    I16(PyReadonlyArrayDyn<'py, i16>),
    U16(PyReadonlyArrayDyn<'py, u16>),
    U64(PyReadonlyArrayDyn<'py, u64>),
}

/// Evaluates an expression for the slice of whichever type the states have.
macro_rules! with_slice {
    ($states:expr, |$slice:ident| $body:expr) => {
        with_slice!($states, $slice, $body, U8 I64 I8 I32 U32 I16 U16 U64)
    };
    ($states:expr, $slice:ident, $body:expr, $($variant:ident)*) => {
        match $states {
            $($crate::arrays::States::$variant(array) => {
                let $slice = array.as_slice()?;
                $body
            })*
        }
    };
}
pub(crate) use with_slice;

/// States are bytes, unless a rule has more.
pub enum FlatArray {
    Bytes(Vec<u8>),
    Words(Vec<u32>),
}

pub fn needs_words(rule: &Rule) -> bool {
    rule.states() > 1 << u8::BITS
}

impl FlatArray {
    pub fn into_numpy(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        Ok(match self {
            Self::Bytes(states) => array(py, states)?.into_any(),
            Self::Words(states) => array(py, states)?.into_any(),
        })
    }
}

/// The package imports NumPy on first use, so that the command starts quickly. `from_vec` would
/// panic if that import failed, as it does at Ctrl-C.
pub fn array<T: Element>(py: Python<'_>, values: Vec<T>) -> PyResult<Bound<'_, PyArray1<T>>> {
    numpy::get_array_module(py)?;
    Ok(PyArray1::from_vec(py, values))
}

/// `PyBytes::new` would panic if there were no memory.
pub fn bytes<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, data.len(), |into| {
        into.copy_from_slice(data);
        Ok(())
    })
}

/// Life does this many cell updates in less than the time that waking a thread takes.
const BRIEF_UPDATES: f64 = 2.5e5;

/// Which generations to keep: the first, the number between them, and how many.
type Frames = (u64, u64, usize);

/// Steps `count` worlds, and returns a flat array of their frames.
#[pyfunction]
pub fn trajectory<'py>(
    py: Python<'py>,
    states: States,
    shape: (usize, u64, u64),
    frames: Frames,
    options: &Options,
) -> PyResult<Bound<'py, PyAny>> {
    let ((count, height, width), interrupt) = (shape, Interrupt::new());
    let (cells, generations) = (
        count as f64 * height as f64 * width as f64,
        frames.0 as f64 + frames.1 as f64 * frames.2 as f64,
    );
    let is_brief = cells * (1.0 + generations) <= BRIEF_UPDATES
        && options.engine().is_ok_and(|it| matches!(it, EngineKind::Auto | EngineKind::Cpu));
    let start = || {
        let batch = options.builder(&interrupt)?.size(width, height).batch(count)?;
        if (batch.width(), batch.height()) != (width, height) {
            return Err(Error::Invalid(format!(
                "an array of shape ({height}, {width}) is too small for {}: each side is at least \
                 twice the range",
                batch.rule()
            )));
        }
        Ok(batch)
    };
    let mut batch =
        with_slice!(&states, |states| call::run_until(py, &interrupt, is_brief, || {
            start().and_then(|mut batch| batch.write(0, states).map(|()| batch))
        }))?;
    let result = match needs_words(batch.rule()) {
        false => record::<u8>(py, &mut batch, frames, &interrupt, is_brief),
        true => record::<u32>(py, &mut batch, frames, &interrupt, is_brief),
    };
    py.detach(|| drop(batch));
    result
}

fn record<'py, T: Element + Copy + Default + TryFrom<u32>>(
    py: Python<'py>,
    batch: &mut Batch,
    (first, every, count): Frames,
    interrupt: &Interrupt,
    is_brief: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let length = batch.len() * (batch.width() * batch.height()) as usize;
    // NumPy asks for huge pages, and raises an exception if there is no memory.
    let array = py.import("numpy")?.call_method1("empty", ((count, length), T::get_dtype(py)))?;
    let mut borrowed = array.cast::<PyArrayDyn<T>>()?.try_readwrite()?;
    let frames = borrowed.as_slice_mut()?.chunks_mut(length.max(1));
    let gaps = std::iter::once(first).chain(std::iter::repeat(every));
    call::run_until(py, interrupt, is_brief, || {
        frames.zip(gaps).try_for_each(|(frame, gap)| {
            batch.advance(gap).and_then(|()| batch.read_into(0, frame))
        })
    })?;
    Ok(array)
}
