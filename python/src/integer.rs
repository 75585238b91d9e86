//! Python's integers of any size.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use toruslife::{BigInt, BigUint};

pub struct Int(pub BigInt);

impl Int {
    pub fn unsigned(self) -> PyResult<BigUint> {
        self.0.try_into().map_err(|_| PyValueError::new_err("a count cannot be negative"))
    }
}

impl From<BigUint> for Int {
    fn from(count: BigUint) -> Self {
        Self(count.into())
    }
}

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let number: num_bigint::BigInt = object.extract()?;
        Ok(Self(BigInt::from_signed_bytes_le(&number.to_signed_bytes_le())))
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyInt;
    type Output = Bound<'py, PyInt>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match i64::try_from(&self.0) {
            Ok(small) => Ok(small.into_pyobject(py)?),
            Err(_) => num_bigint::BigInt::from_signed_bytes_le(&self.0.to_signed_bytes_le())
                .into_pyobject(py),
        }
    }
}

/// The left, the top, the width and the height.
pub type BoundingBox = (Int, Int, Int, Int);

pub fn bounding_box([xs, ys]: [std::ops::Range<BigInt>; 2]) -> BoundingBox {
    let (width, height) = (xs.end - &xs.start, ys.end - &ys.start);
    (Int(xs.start), Int(ys.start), Int(width), Int(height))
}
