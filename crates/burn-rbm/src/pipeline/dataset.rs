//! A burn `Dataset` as [`Examples`].

use burn::Tensor;
use burn::data::dataset::Dataset;
use burn::tensor::Device;

use crate::batch::require_rows;
use crate::{Error, Examples, Result};

type MakeBatch<'a> = Box<dyn Fn(&[usize], &Device) -> Result<Tensor<2>> + 'a>;

/// A data set's items as rows, read a batch at a time.
///
/// ```
/// use burn_rbm::burn::{Tensor, data::dataset::InMemDataset};
/// use burn_rbm::{Backend, Examples, pipeline::DatasetRows};
///
/// let device = Backend::default().device()?;
/// let dataset = InMemDataset::new(vec![[1., 1., 0.], [0., 1., 1.]]);
/// let rows = DatasetRows::new(&dataset, &device, |items, device| {
///     let rows = items.into_iter().map(|item| Tensor::<1>::from_floats(item, device));
///     Tensor::stack(rows.collect(), 0)
/// })?;
/// assert_eq!(rows.dims(), [2, 3]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
pub struct DatasetRows<'a> {
    dims: [usize; 2],
    make: MakeBatch<'a>,
}

impl<'a> DatasetRows<'a> {
    /// `batch` makes a row of each item, as a `Batcher` does. It is tried on the first item, on
    /// `device`, to learn the rows' width.
    pub fn new<I: 'a>(
        dataset: &'a (impl Dataset<I> + ?Sized),
        device: &Device,
        batch: impl Fn(Vec<I>, &Device) -> Tensor<2> + 'a,
    ) -> Result<Self> {
        let make: MakeBatch<'a> = Box::new(move |rows, device| {
            require_rows(rows, dataset.len())?;
            let items = dataset.get_many(rows.to_vec());
            Ok(batch(
                items.map_err(|error| Error::Examples(error.into()))?,
                device,
            ))
        });
        if dataset.is_empty() {
            return Err(Error::Empty);
        }
        let dims = [dataset.len(), make(&[0], device)?.dims()[1]];
        Ok(Self { dims, make })
    }
}

impl Examples for DatasetRows<'_> {
    fn dims(&self) -> [usize; 2] {
        self.dims
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        (self.make)(rows, device)
    }
}
