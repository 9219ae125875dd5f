//! The three forms that held values come in, and how each is read.

use std::fmt;

use super::columns::Columns;
use super::sparse::SparseRows;
use super::{Buffer, FrameColumn};
use crate::error::{Parsed, problem};
use crate::formats::array::{Array, Header};
use crate::formats::axes::Order;
use crate::formats::ratings::written_out;
use crate::formats::{table, typed};
use crate::options::Delimiting;
use crate::{Dataset, Hint, Labels, Listing, Orientation, RatingList, ReadOptions};

/// Values that another library holds. They are read as an NPY, a SciPy or a Parquet file of them
/// would be, but no file is made.
///
/// ```
/// use burn_rbm_data::{Buffer, Held, Order, ReadOptions};
///
/// let values = Buffer::new(vec![1, 2, 3, 4], "|u1")?;
/// let array = Held::array(values, &[2, 2], Order::Fortran);
/// let dataset = array.read("X", &ReadOptions::default())?;
/// assert_eq!(dataset.matrix().to_vec(), [1.0, 3.0, 2.0, 4.0]);
/// # Ok::<(), burn_rbm_data::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Held(Values);

#[derive(Clone, PartialEq)]
enum Values {
    Array {
        values: Buffer,
        shape: Vec<u64>,
        order: Order,
    },
    Sparse(SparseRows),
    Frame(Columns),
}

impl Held {
    /// An array of this `shape`. One of `f32` in C order and without gaps is not copied.
    pub fn array(values: Buffer, shape: &[usize], order: Order) -> Self {
        let shape = shape.iter().map(|&length| length as u64).collect();
        Self(Values::Array {
            values,
            shape,
            order,
        })
    }

    /// Compressed sparse rows. `starts` has each row's first entry, and then the number of entries.
    pub fn sparse(shape: [usize; 2], starts: Buffer, columns: Buffer, values: Buffer) -> Self {
        Self(Values::Sparse(SparseRows {
            shape,
            starts,
            columns,
            values,
        }))
    }

    /// Columns of one length, each with a type of its own.
    pub fn frame(names: Option<Vec<String>>, columns: Vec<FrameColumn>) -> Self {
        Self(Values::Frame(Columns { names, columns }))
    }

    pub(crate) fn dataset(&self, options: &ReadOptions) -> Parsed<Dataset> {
        match &self.0 {
            Values::Array {
                values,
                shape,
                order,
            } => array(values, shape, *order)?.dataset(options),
            Values::Sparse(rows) => rows.entries()?.dataset(options),
            Values::Frame(_) if options.orientation == Orientation::ColumnPerExample => {
                let problem = problem!("a frame has an example in each row");
                Err(problem.remedy("remove", [Hint::ColumnPerExample], ""))
            }
            Values::Frame(columns) => typed::dataset(columns.checked()?, options),
        }
    }

    pub(crate) fn labels(&self, options: &ReadOptions) -> Parsed<Labels> {
        match &self.0 {
            Values::Array {
                values,
                shape,
                order,
            } => array(values, shape, *order)?.labels(options),
            Values::Sparse(rows) => rows.entries()?.labels(options),
            Values::Frame(columns) => typed::labels(columns.checked()?, options),
        }
    }

    pub(crate) fn rating_list(
        &self,
        listing: Listing,
        options: &ReadOptions,
    ) -> Parsed<RatingList> {
        let (text, has_names) = match &self.0 {
            Values::Frame(frame) => (typed::text(frame.checked()?)?, frame.names.is_some()),
            _ => {
                let dataset = self.dataset(&ReadOptions::default().with_gaps())?;
                (written_out(&dataset)?, false)
            }
        };
        let options = options.clone().with_header(match has_names {
            true => crate::Header::Present,
            false => crate::Header::Absent,
        });
        table::rating_list(&text, Delimiting::Commas, listing, &options)
    }
}

fn array<'a>(values: &'a Buffer, shape: &[u64], order: Order) -> Parsed<Array<'a>> {
    let header = Header {
        shape: shape.to_vec(),
        element: values.element,
        order,
    };
    Array::lent(&header, &values.bytes)
}

impl fmt::Debug for Held {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Values::Array { shape, .. } => write!(out, "Held(an array of shape {shape:?})"),
            Values::Sparse(rows) => write!(out, "Held(sparse rows of shape {:?})", rows.shape),
            Values::Frame(frame) => write!(out, "Held({} columns)", frame.columns.len()),
        }
    }
}
