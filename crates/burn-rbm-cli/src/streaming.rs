//! From the rows of a data set to a file of a model's outputs, with neither held whole as floats.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use anyhow::{Context, Result};
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Backend, Examples, Model, Output};
use burn_rbm_data::RowWriter;

use crate::data::Input;

/// The threads take this many rows in turn.
const STRIPE: usize = 256;

/// Each thread converts the weights for itself, so all of them together get at most this many.
const MOST_WEIGHTS: usize = 1 << 24;

/// Batches that a thread may be ahead of the file.
const QUEUE: usize = 4;

/// Unpacking and copying rows takes as long as a small model does. So whole stripes of rows go to
/// the threads where they can, and the kernels then keep to one thread each.
pub(crate) fn write_rows(
    path: &Path,
    names: &[String],
    input: &Input,
    model: &Model,
    output: Output,
) -> Result<()> {
    let ([rows, _], [visible, hidden]) = (input.dims(), model.dims());
    let mut writer = RowWriter::create(path, rows, names, input.dataset().ids())?;
    let threads = rayon::current_num_threads();
    let can_share = Backend::is_cpu(&model.device())
        && threads * visible * hidden <= MOST_WEIGHTS
        && threads * STRIPE <= rows;
    let shares = if can_share { threads } else { 1 };
    if can_share {
        burn_rbm::set_threads(NonZeroUsize::MIN);
    }

    thread::scope(|scope| {
        let mut queues = Vec::new();
        for share in 0..shares {
            let (sender, receiver) = sync_channel(QUEUE);
            let stripes = Stripes {
                input,
                share,
                shares,
            };
            let work = move || {
                if let Err(error) = stripes.send_outputs(model, output, &sender) {
                    // This fails only if the file has failed already.
                    let _ = sender.send(Err(error));
                }
            };
            (thread::Builder::new().spawn_scoped(scope, work)).context("cannot start a thread")?;
            queues.push((receiver, Vec::new(), 0));
        }
        for (stripe, first) in (0..rows).step_by(STRIPE).enumerate() {
            let (receiver, batch, used) = &mut queues[stripe % shares];
            let mut wanted = STRIPE.min(rows - first) * names.len();
            while wanted > 0 {
                if *used == batch.len() {
                    (*batch, *used) = (receiver.recv()??, 0);
                }
                let count = wanted.min(batch.len() - *used);
                writer.write(&batch[*used..][..count])?;
                (*used, wanted) = (*used + count, wanted - count);
            }
        }
        Ok(writer.finish()?)
    })
}

/// One thread's share of the rows.
struct Stripes<'a> {
    input: &'a Input,
    share: usize,
    shares: usize,
}

impl Stripes<'_> {
    fn send_outputs(
        &self,
        model: &Model,
        output: Output,
        sender: &SyncSender<Result<Vec<f32>>>,
    ) -> Result<()> {
        for batch in model.outputs(self, output)? {
            sender.send(Ok(batch?.try_into_vec_as()?))?;
        }
        Ok(())
    }
}

impl Examples for Stripes<'_> {
    fn dims(&self) -> [usize; 2] {
        let ([rows, columns], round) = (self.input.dims(), self.shares * STRIPE);
        let last = (rows % round)
            .saturating_sub(self.share * STRIPE)
            .min(STRIPE);
        [rows / round * STRIPE + last, columns]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> burn_rbm::Result<Tensor<2>> {
        let place = |row: &usize| (row / STRIPE * self.shares + self.share) * STRIPE + row % STRIPE;
        self.input
            .batch(&Vec::from_iter(rows.iter().map(place)), device)
    }
}
