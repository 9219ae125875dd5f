//! From the rows of a data set to a file of a model's outputs, with neither held whole as floats.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc::sync_channel;
use std::thread;

use anyhow::{Context, Result};
use burn_rbm::{Backend, Examples, Output};
use burn_rbm_data::RowWriter;

use burn_rbm_workflow::{Fitted, Input};

/// Fewer rows than this are not worth a thread.
const FEWEST_ROWS: usize = 256;

/// Each thread converts the weights for itself, so all of them together get at most this many.
const MOST_WEIGHTS: usize = 1 << 24;

/// Batches that a thread may be ahead of the file.
const QUEUE: usize = 4;

/// Unpacking and copying rows takes as long as a small model does. So whole batches go to
/// the threads where they can, and the kernels then keep to one thread each. It gives the size of what is written.
pub(crate) fn write_rows(
    path: &Path,
    input: &Input,
    fitted: &Fitted,
    output: Output,
) -> Result<[usize; 2]> {
    let model = fitted.file().model();
    let names = fitted.output_names(output)?;
    let [rows, visible] = input.dims();
    let widths = model.widths();
    let weights: usize = [visible]
        .iter()
        .chain(&widths)
        .zip(&widths)
        .map(|(below, width)| below * width)
        .sum();
    let mut writer = RowWriter::create(path, rows, &names, input.dataset().ids())?;
    let threads = rayon::current_num_threads();
    let can_share = Backend::is_cpu(&model.device())
        && threads * weights <= MOST_WEIGHTS
        && threads * FEWEST_ROWS <= rows;
    let shares = if can_share { threads } else { 1 };
    if can_share {
        burn_rbm::set_threads(NonZeroUsize::MIN);
    }

    thread::scope(|scope| {
        let mut queues = Vec::new();
        for share in 0..shares {
            let (sender, receiver) = sync_channel::<Result<Vec<f32>>>(QUEUE);
            let work = move || {
                let send_all = || {
                    for batch in fitted.batches(input, output)?.skip(share).step_by(shares) {
                        sender.send(Ok(batch?))?;
                    }
                    Ok(())
                };
                // The error is lost only if the file has failed first.
                let _ = send_all().map_err(|error| sender.send(Err(error)));
            };
            thread::Builder::new()
                .spawn_scoped(scope, work)
                .context("cannot start a thread")?;
            queues.push(receiver);
        }
        for batch in queues.iter().cycle().map_while(|queue| queue.recv().ok()) {
            writer.write(&batch?)?;
        }
        writer.finish()?;
        Ok([rows, names.len()])
    })
}
