//! A layout on a number of units.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use burn::Tensor;
use serde::{Deserialize, Serialize};

use super::GroupLayout;
use crate::error::{require, require_size};
use crate::primitives::Product;
use crate::tensors::tensor;
use crate::{Error, Result};

/// The matrix that says which unit is in which group holds at most this many values.
const MOST_MEMBERSHIPS: usize = 1 << 28;

/// Hidden units in groups of one size, on a map whose opposite edges meet.
///
/// ```
/// use burn_rbm::{GroupLayout, Groups};
///
/// let ring = Groups::new(GroupLayout::Ring { size: 4, stride: 2 }, 8)?;
/// assert_eq!(ring.members().last(), Some(vec![6, 7, 0, 1]));
/// assert!(Groups::new("torus:3".parse()?, 250).is_err());
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "(GroupLayout, usize)", into = "(GroupLayout, usize)")]
pub struct Groups {
    layout: GroupLayout,
    map: [usize; 2],
    /// `[units, groups]`, for the device and the precision that asked last. Clones share it.
    membership: Arc<Mutex<Option<Tensor<2>>>>,
}

impl Groups {
    /// Groups `units`. If the sizes do not divide, the error names some that do.
    pub fn new(layout: GroupLayout, units: usize) -> Result<Self> {
        let [_, stride] = layout.window();
        let most = MOST_MEMBERSHIPS / units.max(1);
        let fits = |count: usize| {
            let shown = format_args!("{units} × {count}");
            require(
                count <= most,
                "the units times the groups",
                "at most 2^28",
                shown,
            )
        };
        // The first check spares a search for the divisors of an absurd number.
        fits(usize::from(stride > 0))?;
        let groups = Self {
            layout,
            map: layout.map(units)?,
            membership: Arc::default(),
        };
        fits(groups.count())?;
        Ok(groups)
    }

    /// The layout.
    pub fn layout(&self) -> GroupLayout {
        self.layout
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        self.map[0] * self.map[1]
    }

    /// The `[rows, columns]` of the units' map. Only a torus has more than one row.
    pub fn map(&self) -> [usize; 2] {
        self.map
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.grid().iter().product()
    }

    /// The number of units in a group.
    pub fn size(&self) -> usize {
        self.extent().iter().product()
    }

    /// The units of each group, from its first.
    pub fn members(&self) -> impl Iterator<Item = Vec<usize>> + '_ {
        let ([rows, columns], [height, width]) = (self.map, self.extent());
        let ([_, across], [_, stride]) = (self.grid(), self.layout.window());
        (0..self.count()).map(move |group| {
            let (top, left) = (group / across * stride, group % across * stride);
            let unit =
                |at: usize| (top + at / width) % rows * columns + (left + at % width) % columns;
            (0..height * width).map(unit).collect()
        })
    }

    /// From a value for each unit, `[rows, units]`, to each group's sum, `[rows, groups]`. It is
    /// differentiable, for penalties of your own.
    pub fn sums(&self, values: Tensor<2>) -> Result<Tensor<2>> {
        self.check(values.dims()[1])?;
        if values.dims()[0] == 0 {
            return Err(Error::Empty);
        }
        let membership = self.membership(&values);
        Ok(values.product(membership))
    }

    /// For a value for each group, `[rows, groups]`: the sum over the rows, and over each pair of
    /// neighbours once, of their squared difference.
    pub(crate) fn roughness(&self, values: Tensor<2>) -> Tensor<1> {
        let ([rows, _], [down, across]) = (values.dims(), self.grid());
        let grid = values.reshape([rows, down, across]);
        let along = |axis: usize, length: usize| {
            let part = |start, count| grid.clone().narrow(axis, start, count);
            let steps = match length {
                1 => grid.clone() - grid.clone(),
                // Two groups are one pair, whichever way round they meet.
                2 => part(1, 1) - part(0, 1),
                _ => Tensor::cat(vec![part(1, length - 1), part(0, 1)], axis) - grid.clone(),
            };
            (steps.clone() * steps).sum()
        };
        match down {
            1 => along(2, across),
            _ => along(2, across) + along(1, down),
        }
    }

    /// How many overlapping groups it takes to lead from one unit to another; 3 stands for more too.
    pub(crate) fn links(&self, first: usize, second: usize) -> usize {
        let ([length, stride], [rows, columns]) = (self.layout.window(), self.map);
        // Along an axis: from the last group that holds `from`, onwards as far as `to`.
        let onwards = |from: usize, to: usize, extent: usize| {
            let distance = from % stride + (to + extent - from) % extent;
            let last_start = (length - 1) / stride * stride;
            1 + usize::from(distance >= length) + usize::from(distance >= last_start + length)
        };
        let along = |a, b, extent| onwards(a, b, extent).min(onwards(b, a, extent));
        along(first / columns, second / columns, rows).max(along(
            first % columns,
            second % columns,
            columns,
        ))
    }

    /// Refuses a layer with another number of hidden units.
    pub(crate) fn check(&self, hidden: usize) -> Result<()> {
        require_size("hidden units, as in the groups", self.units(), hidden)
    }

    /// A group's `[height, width]`.
    fn extent(&self) -> [usize; 2] {
        let [length, _] = self.layout.window();
        [length.min(self.map[0]), length]
    }

    /// The groups `[down, across]` the map.
    fn grid(&self) -> [usize; 2] {
        let [_, stride] = self.layout.window();
        self.map.map(|units| units.div_ceil(stride))
    }

    fn membership(&self, like: &Tensor<2>) -> Tensor<2> {
        let (device, dtype) = (like.device().without_autodiff(), like.dtype());
        let mut kept = (self.membership.lock()).unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|kept| kept.device() != device || kept.dtype() != dtype);
        let make = || {
            let dims @ [units, count] = [self.units(), self.count()];
            let mut ones = vec![0.0; units * count];
            for (group, members) in self.members().enumerate() {
                members
                    .iter()
                    .for_each(|unit| ones[unit * count + group] = 1.0);
            }
            tensor(ones, dims, &device).cast(dtype)
        };
        kept.get_or_insert_with(make).clone()
    }
}

impl fmt::Debug for Groups {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Groups({} of {})", self.layout, self.units())
    }
}

impl PartialEq for Groups {
    fn eq(&self, other: &Self) -> bool {
        (self.layout, self.map) == (other.layout, other.map)
    }
}

impl TryFrom<(GroupLayout, usize)> for Groups {
    type Error = Error;

    fn try_from((layout, units): (GroupLayout, usize)) -> Result<Self> {
        Self::new(layout, units)
    }
}

impl From<Groups> for (GroupLayout, usize) {
    fn from(groups: Groups) -> Self {
        (groups.layout, groups.units())
    }
}
