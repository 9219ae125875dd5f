//! Which kind of unit each column of a new model gets.

use burn_rbm::{Choice, Coding, Preprocessing, Units, VisibleLayer};
use burn_rbm_data::{Categorical, Dataset};

use super::census::Tally;
use super::grades::{grade, kind_of, require_counts};
use super::inference::{Guess, Meaning, Numbers};
use super::scaling::takes_big_values;
use crate::error::{Place, Result, SettingError, Within};

/// What the user has said of the columns.
pub(crate) struct Typing<'a> {
    /// The kind of the numbers that are not named; `None` leaves it to their values.
    pub(crate) rest: Option<Units>,
    /// Each kind with its setting, and the columns that this names.
    pub(crate) named: [(Units, &'static str, &'a [String]); 4],
    /// What a column gets that turns out to hold counts.
    pub(crate) counts: Units,
    pub(crate) categorical: Categorical,
    /// What is to be done to the values of binary units.
    pub(crate) steps: Vec<Preprocessing>,
}

/// What the columns of a data set become.
#[derive(Clone)]
pub(crate) struct Types {
    pub(crate) kinds: Vec<Units>,
    /// A model that was not trained by this crate, or is from release 0.1.0, has none.
    pub(crate) codings: Option<Vec<Coding>>,
    /// What is done to the columns of binary units.
    pub(crate) steps: Vec<Preprocessing>,
    pub(crate) meaning: Meaning,
}

impl Types {
    /// The kinds of the first so many variables of a `layer`, and nothing more.
    pub(crate) fn of_layer(layer: &VisibleLayer, columns: usize) -> Self {
        let kinds = layer.variables().map(|(units, _)| units);
        Self {
            kinds: kinds.take(columns).collect(),
            codings: None,
            steps: Vec::new(),
            meaning: Meaning::States,
        }
    }

    pub(crate) fn coding(&self, column: usize) -> Coding {
        let codings = self.codings.as_ref();
        codings.map_or_else(Coding::default, |codings| codings[column])
    }

    /// Ordinal columns count as one kind, whatever their scales.
    pub(crate) fn columns_of(&self, units: Units) -> Vec<usize> {
        let columns = 0..self.kinds.len();
        columns
            .filter(|&column| kind_of(self.kinds[column]) == units)
            .collect()
    }

    /// Whether any binary or ordinal unit stands for other values than its states.
    pub(crate) fn has_own_values(&self) -> bool {
        self.codings
            .iter()
            .flatten()
            .any(|coding| coding.values().is_some())
    }

    /// What a binary unit gets for a value of its column, which may lie outside 0 to 1. For an ordinal
    /// unit it is the share of the way along its scale. A count is in range unless it is negative.
    pub(super) fn unit_value(&self, column: usize, value: f32) -> f32 {
        let coding = self.coding(column);
        match self.kinds[column] {
            units @ Units::Ordinal(highest) => coding.encode_as(units, value) / f32::from(highest),
            Units::Count if value < 0.0 => f32::NEG_INFINITY,
            Units::Count => value.min(1.0),
            _ => {
                let mut values = [coding.encode(value)];
                self.steps.iter().for_each(|step| step.apply(&mut values));
                values[0]
            }
        }
    }

    /// Turns the values of a `row`'s ordinal and count columns into their units' states. One that is off an
    /// inferred scale is read as the nearer end.
    pub(super) fn encode_whole_numbers(&self, row: &mut [f32]) {
        for (column, value) in row.iter_mut().enumerate() {
            let units = self.kinds[column];
            let highest = match units {
                Units::Ordinal(highest) => highest.into(),
                Units::Count => f32::MAX,
                _ => continue,
            };
            let coding = self.coding(column);
            *value = coding.encode_as(units, *value);
            if coding.choice() == Choice::Inferred {
                *value = value.clamp(0.0, highest);
            }
        }
    }
}

/// One column's units and coding.
pub(super) type Column = (Units, Coding);

impl Typing<'_> {
    pub(super) fn types(&self, dataset: &Dataset) -> Result<Types> {
        let mut columns = self.declared(dataset)?;
        let tallies = Tally::of_columns(dataset);
        let open = Vec::from_iter((0..columns.len()).filter(|&column| columns[column].is_none()));
        let mut meaning = Meaning::States;
        if !open.is_empty() {
            let (guesses, found) = Numbers::new(dataset, &open, &tallies).infer();
            // A step is for all binary units, and so for those that were declared too.
            let clashes =
                found.step().is_some() && columns.contains(&Some(declared(Units::Bernoulli)));
            let is_allowed = self.allows(&guesses, found);
            for (&column, guess) in open.iter().zip(guesses) {
                columns[column] = Some(match (is_allowed, clashes) {
                    (false, _) => declared(Units::Bernoulli),
                    (true, true) => self.inferred(Guess::Real)?,
                    (true, false) => self.inferred(guess)?,
                });
            }
            if is_allowed && !clashes {
                meaning = found;
            }
        }

        let mut columns = Vec::from_iter(columns.into_iter().flatten());
        require_counts(&columns, &tallies, dataset)?;
        grade(&mut columns, &tallies, dataset)?;
        for ((units, coding), tally) in columns.iter_mut().zip(&tallies) {
            if *units == Units::Gaussian && tally.min == tally.max {
                *coding = coding.with_constant(tally.min)?;
            }
        }
        let is_binary = |&column: &usize| columns[column] == declared(Units::Bernoulli);
        let binary = Vec::from_iter((0..columns.len()).filter(is_binary));
        let numbers = Numbers::new(dataset, &binary, &tallies);
        let mut steps = self.steps.clone();
        if !binary.is_empty() && !takes_big_values(&steps) {
            if numbers.are_image_bytes() {
                meaning = Meaning::ImageBytes;
            } else if self.transforms() && binary.iter().any(|&column| tallies[column].max > 1.0) {
                // What thresholds these values as they are must do so for byte-sized ones too.
                steps.insert(0, Preprocessing::Divide { by: 1.0 });
            }
        }
        steps.splice(..0, meaning.step());
        let (kinds, codings) = columns.into_iter().unzip();
        Ok(Types {
            kinds,
            codings: Some(codings),
            steps,
            meaning,
        })
    }

    /// Whether the user has declared no type at all.
    pub(super) fn is_silent(&self) -> bool {
        self.rest.is_none()
            && self.steps.is_empty()
            && self.named.iter().all(|(_, _, names)| names.is_empty())
            && matches!(&self.categorical, Categorical::Inferred(names) if names.is_empty())
    }

    /// Whether a step changes the values, so that the columns it is for must be binary.
    fn transforms(&self) -> bool {
        self.steps.iter().any(|step| *step != Preprocessing::Sample)
    }

    /// Whether the steps that were asked for go with what the values suggest.
    fn allows(&self, guesses: &[Guess], meaning: Meaning) -> bool {
        // Any values from 0 to 1 are probabilities if they are to be drawn from.
        let stays = |guess: &Guess| match *guess {
            Guess::Binary([off, on]) => [off, on] == [0.0, 1.0] || off < 0.0 || on > 1.0,
            Guess::Real | Guess::Count => false,
        };
        let can_be_drawn = meaning != Meaning::Presence && guesses.iter().all(stays);
        self.steps.is_empty() || !self.transforms() && can_be_drawn
    }

    fn inferred(&self, guess: Guess) -> Result<Column> {
        let coding = Coding::new(Choice::Inferred);
        Ok(match guess {
            Guess::Binary(values) => (Units::Bernoulli, coding.with_values(values)?),
            Guess::Real => (Units::Gaussian, coding),
            Guess::Count => (self.counts, coding),
        })
    }

    /// What the settings and the words settle. The other columns are left to their values.
    fn declared(&self, dataset: &Dataset) -> Result<Vec<Option<Column>>> {
        let words = match self.categorical {
            Categorical::Inferred(_) => Choice::Inferred,
            _ => Choice::Declared,
        };
        let mut columns = Vec::from_iter((0..dataset.matrix().columns()).map(|column| {
            dataset
                .levels(column)
                .map(|_| (Units::Categorical, Coding::new(words)))
        }));
        if let Categorical::Inferred(names) = &self.categorical {
            for name in names {
                let column = dataset
                    .find_column(name)
                    .within(Place::Setting("categorical"))?;
                columns[column] = Some(declared(Units::Categorical));
            }
        }
        for (units, setting, names) in self.named {
            for name in names {
                let column = dataset.find_column(name).within(Place::Setting(setting))?;
                let earlier = columns[column].replace(declared(units));
                if earlier.is_some_and(|(kind, _)| kind != units) {
                    let column = name.clone();
                    return Err(SettingError::ColumnTypedTwice { setting, column }.into());
                }
            }
        }
        let rest = self.rest.map(declared);
        Ok(columns.into_iter().map(|column| column.or(rest)).collect())
    }
}

fn declared(units: Units) -> Column {
    (units, Coding::new(Choice::Declared))
}
