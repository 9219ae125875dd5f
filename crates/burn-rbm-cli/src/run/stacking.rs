//! Training a stack a layer at a time, from its settings to its folder.

use anyhow::Result;
use burn_rbm::{Checkpoint, Dbn, Examples, Model, Stop, Trained};

use super::{Folder, Journal, Resume, Setup, Stage, Trade, kept, watched_trainer};
use crate::console::Console;
use crate::interrupt::Interrupt;
use crate::memory::require_room_to_train;
use crate::settings::{Settings, Stack};

/// For each layer, `1` if its inputs are to say whether it is centered.
const OPEN_CENTERING: &str = "open centering";
/// The steps of the layers below. If one of those trains on, this layer starts again.
const STEPS_BELOW: &str = "steps below";

/// A run whose folder is written. Its last layer may have diverged or been interrupted.
pub(crate) struct Stacking {
    pub(crate) layers: Vec<Settings>,
    pub(crate) setup: Setup,
    /// Each has the stack up to its own layer.
    pub(crate) runs: Vec<Trained<Model>>,
}

impl Stacking {
    pub(crate) fn run(mut stack: Stack, resume: Resume, console: Console) -> Result<Self> {
        let past = resume.past(Trade::Pretrain, stack.out(), console)?;
        if let Some(past) = &past {
            let own = stack.only(past.config()?)?;
            stack = stack.over(past.config()?)?;
            let config =
                |stack: &Stack| stack.to_config(&stack.resolve(None)?, stack.runtime().backend());
            past.require_same_settings(&config(&own)?, &config(&stack)?)?;
        }
        let runtime = stack.runtime();
        let device = runtime.start()?;
        let layers = stack.resolve(None)?;
        let folder = Folder::for_run(&layers[0].out, past.as_ref())?;
        let train = Setup::read(&layers[0], None, past.as_ref(), console)?;
        let mut layers = stack.resolve(Some(&train))?;
        let config = stack.to_config(&layers, runtime.backend())?;
        let inputs = [train.layer().width()]
            .into_iter()
            .chain(layers.iter().map(|layer| layer.hidden));
        let sizes = inputs.zip(&layers);
        let sizes = Vec::from_iter(sizes.map(|(inputs, layer)| [inputs, layer.hidden]));
        require_room_to_train(&sizes, 0)?;
        for (&size, layer) in sizes.iter().zip(&layers) {
            require_room_to_train(&[size], layer.rows_a_step(train.dims()[0]))?;
        }
        let on_divergence = (0..layers.len()).map(|index| match &past {
            Some(past) => Ok(past.on_divergence(index)),
            None => stack.on_divergence(index),
        });
        let on_divergence = on_divergence.collect::<Result<Vec<_>>>()?;
        let mut setup = Setup::new(&layers[0], train, None, &device, console)?;
        let mut rbms = vec![setup.file.model().rbm()?.clone()];
        for (index, settings) in layers.iter().enumerate().skip(1) {
            rbms.push(settings.model(stack.upper_units(index)).init(&device)?);
        }
        let open = match past
            .as_ref()
            .and_then(|past| past.checkpoint.note(OPEN_CENTERING))
        {
            Some(open) => open.to_owned(),
            None => (0..layers.len())
                .map(|index| {
                    Ok(if stack.leaves_centering(index)? {
                        '1'
                    } else {
                        '0'
                    })
                })
                .collect::<Result<_>>()?,
        };
        let journal = Journal::new(Trade::Pretrain, &folder, setup.watched(), None)?;
        let journal = journal
            .with_config(&config)
            .with_on_divergence(&on_divergence)?
            .with_note(OPEN_CENTERING, open.clone());
        past.iter()
            .try_for_each(|past| past.require_same_inputs(&journal))?;
        let _claim = folder.claim()?;
        // From here on, a signal waits until the folder is written.
        let _interrupt = Interrupt::watch();

        let (mut runs, depth) = (Vec::<Trained<Model>>::new(), layers.len());
        for (index, settings) in layers.iter_mut().enumerate() {
            settings.on_divergence = Some(on_divergence[index]);
            settings.doubts().for_each(|doubt| console.warn(doubt));
            let [visible, hidden] = rbms[index].dims();
            console.progress(format_args!(
                "layer {} of {depth}: training {hidden} hidden units on {} × {visible} values, on {}",
                index + 1,
                setup.train.dims()[0],
                runtime.backend(),
            ));
            if open.chars().nth(index) == Some('1') && !settings.centered {
                let spread = match runs.last() {
                    Some(below) => below.model().spreads(&setup.train)?[index - 1],
                    None => setup.spread(console)?,
                };
                settings.centered = spread.squared_mean > spread.variance;
            }
            let mut dbn = match runs.last().map(Trained::model) {
                Some(Model::Dbn(below)) => below.layers().to_vec(),
                _ => Vec::new(),
            };
            dbn.push(rbms[index].clone());

            let steps = runs
                .iter()
                .flat_map(|run| run.history().last())
                .map(|epoch| epoch.steps);
            let (below, path) = (
                format!("{:?}", Vec::from_iter(steps)),
                folder.checkpoint(index),
            );
            let checkpoint = (past.is_some() && path.exists()).then(|| Checkpoint::load(&path));
            let checkpoint =
                (checkpoint.transpose()?).filter(|found| found.note(STEPS_BELOW) == Some(&below));
            let journal = journal.clone().at(path).with_note(STEPS_BELOW, below);
            let mut trainer = watched_trainer(settings, &setup, journal, checkpoint, console)?;
            if let Some(valid) = &setup.valid {
                trainer = trainer.with_validation(valid);
            }
            let trained = kept(trainer.fit_layer(Dbn::new(dbn)?, index, &setup.train))?;
            setup = setup.filled(trained.model(), console)?;
            settings.learning_rate = trained.learning_rate();
            let goes_on = matches!(trained.stop(), Stop::Finished | Stop::Early);
            runs.push(trained);
            if !goes_on {
                break;
            }
        }

        let stages =
            (runs.iter().zip(&layers).zip(1..)).map(|((trained, settings), layer)| Stage {
                layer: Some(layer),
                measure: settings.measure(),
                history: trained.history(),
            });
        let file = setup
            .file
            .clone()
            .with_model(runs[runs.len() - 1].model().clone())?;
        let config = stack.to_config(&layers, runtime.backend())?;
        folder.save(&file, &config, &Vec::from_iter(stages), &setup.train)?;
        Ok(Self {
            layers,
            setup,
            runs,
        })
    }
}
