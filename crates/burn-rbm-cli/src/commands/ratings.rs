//! What `rbm predict` and `rbm evaluate` do with a model of ratings.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_workflow::{Data, RatingErrors, Recommender, Selection, Unknowns};
use serde::Serialize;

use super::model_and_data::ModelAndData;
use crate::console::Console;
use crate::files::{prepare_output, require_extension};
use crate::written::Written;

#[derive(clap::Args)]
pub(super) struct Given {
    /// For a model of ratings: what the users have rated, whether or not they were in training [default: their training ratings]
    #[arg(long, value_name = "RATINGS")]
    given: Option<Data>,
}

#[derive(Serialize)]
struct Predicted {
    #[serde(flatten)]
    written: Written,
    rows: usize,
    #[serde(flatten)]
    unknowns: Unknowns,
}

#[derive(Serialize)]
struct Measured(RatingErrors);

impl Given {
    /// The model, if it is one of ratings. No other kind takes this flag.
    pub(super) fn recommender(
        &self,
        inputs: &ModelAndData,
        backend: Backend,
        console: Console,
    ) -> Result<Option<Recommender>> {
        match inputs.recommender(backend, console)? {
            None if self.given.is_some() => {
                Err(inputs.refuse_other_model("--given", backend, console))
            }
            found => Ok(found),
        }
    }

    pub(super) fn predict(
        self,
        recommender: &Recommender,
        pairs: Selection,
        out: &Path,
        console: Console,
    ) -> Result<()> {
        require_extension("--out", out, &["csv", "npy", "parquet"])?;
        prepare_output(out, self.given.as_ref().and_then(Data::file))?;
        let predicted = recommender.predict(pairs, self.given)?;
        predicted.save(out)?;
        let rows = predicted.ratings().len();
        console.result(&Predicted {
            written: Written::new(out, format!("{rows} ratings")),
            rows,
            unknowns: predicted.unknowns(),
        })
    }

    pub(super) fn evaluate(
        self,
        recommender: &Recommender,
        ratings: Selection,
        console: Console,
    ) -> Result<()> {
        console.result(&Measured(recommender.evaluate(ratings, self.given)?))
    }
}

impl fmt::Display for Predicted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.written)?;
        unknowns(out, self.unknowns)
    }
}

impl fmt::Display for Measured {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.0;
        writeln!(
            out,
            "RMSE on {} ratings: {:.4}, and {:.4} by user and item biases alone",
            errors.ratings, errors.rmse, errors.baseline_rmse
        )?;
        unknowns(out, errors.unknowns)
    }
}

fn unknowns(out: &mut fmt::Formatter<'_>, counts: Unknowns) -> fmt::Result {
    let kinds = [
        (counts.unknown_users, "user, taken for an average one"),
        (
            counts.unknown_items,
            "item, taken for a typical seldom rated one",
        ),
    ];
    for (rows, what) in kinds {
        match rows {
            0 => {}
            1 => writeln!(out, "1 row has an unknown {what}")?,
            _ => writeln!(out, "{rows} rows have an unknown {what}")?,
        }
    }
    Ok(())
}
