//! `rbm pretrain`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::console::Console;
use crate::run::{Flaw, Folder, Length, Resume, Stacking, by_split, require_finished, shape};
use crate::runtime::Runtime;
use crate::settings::{LayerSetting, Stack, TrainFlags, UNUSED_BY_STACKS};

#[derive(clap::Args)]
pub(crate) struct Pretrain {
    /// A file whose keys are these flags' names, with a table such as [layer.2] for one layer's own
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// Set a flag for layer N alone, counted from 1, as in 2:sampler=pcd or 3:regularizer=entropy=1e-4
    #[arg(long, value_name = "N:FLAG=VALUE")]
    layer: Vec<LayerSetting>,
    #[command(flatten)]
    resume: Resume,
    #[command(flatten)]
    flags: TrainFlags,
}

#[derive(Serialize)]
struct Summary {
    out: String,
    #[serde(skip)]
    shape: String,
    visible: usize,
    widths: Vec<usize>,
    seconds: f64,
    layers: Vec<Length>,
    /// That of the lowest layer.
    flaw: Option<Flaw>,
    /// Of the reconstruction through the whole stack.
    train_squared_error: f64,
    validation_squared_error: Option<f64>,
    test_squared_error: Option<f64>,
}

impl Pretrain {
    /// The help of a flag that it shares with `rbm train`.
    pub(super) fn describe(flag: clap::Arg) -> clap::Arg {
        match flag.get_long().unwrap_or_default() {
            "hidden" => flag
                .value_name("N,N,...")
                .help("The number of units in each layer, from the lowest up"),
            "preset" => flag.help(
                "The settings to start from [default: pretrain, or gaussian for Gaussian units]",
            ),
            "labels" | "valid-labels" | "test-labels" => flag.hide(true),
            name if UNUSED_BY_STACKS.contains(&name) => flag.hide(true),
            _ => flag,
        }
    }

    pub(super) fn run(self, runtime: Runtime, console: Console) -> Result<()> {
        let stack = Stack::new(self.flags, self.layer, self.config.as_deref(), runtime)?;
        let Stacking {
            layers,
            setup,
            runs,
        } = Stacking::run(stack, self.resume, console)?;
        let (last, out) = (&runs[runs.len() - 1], &layers[0].out);
        let advice = "lower --learning-rate or each --regularizer's LAMBDA tenfold";
        require_finished(last, out, advice).with_context(|| format!("layer {}", runs.len()))?;

        let model = last.model();
        let live = model.live_depth(&setup.train)?;
        if live < layers.len() {
            console.warn(format_args!(
                "layer {} has learned nothing: its features hardly vary; the data may have too little structure for so many layers",
                live + 1
            ));
        }
        let lowest = model.truncated(1)?;
        let flaw = Flaw::of(&lowest, &lowest.evaluate(&setup.train)?, &setup)?;
        flaw.iter().for_each(|flaw| flaw.warn(console));
        let error = |input| model.squared_error(input);
        let lengths = Vec::from_iter(runs.iter().map(Length::of));
        console.result(&Summary {
            out: out.display().to_string(),
            shape: shape(model),
            visible: model.dims()[0],
            widths: model.widths(),
            seconds: lengths.iter().map(|length| length.seconds).sum(),
            layers: lengths,
            flaw,
            train_squared_error: error(&setup.train)?,
            validation_squared_error: setup.valid.as_ref().map(|input| error(input)).transpose()?,
            test_squared_error: setup.test.as_ref().map(|input| error(input)).transpose()?,
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            formatter,
            "pretrained a {} stack in {:.1} s",
            self.shape, self.seconds
        )?;
        let errors = [
            Some(self.train_squared_error),
            self.validation_squared_error,
            self.test_squared_error,
        ];
        let errors = by_split(errors, |error| format!("{error:.2}"));
        writeln!(
            formatter,
            "squared reconstruction error through all layers, a row: {errors}"
        )?;
        write!(formatter, "{} holds {}", self.out, Folder::FILES.join(", "))
    }
}
