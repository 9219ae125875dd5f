//! `rbm recommend`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::Backend;
use serde::Serialize;

use super::model_and_data::ModelAndData;
use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::require_extension;
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Recommend {
    /// The .csv or .parquet file to write, with the columns user, item, rank and rating
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The most items for each user
    #[arg(long, value_name = "K", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    inputs: ModelAndData,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    written: Written,
    users: usize,
    rows: usize,
    /// The given ratings that were not used.
    unknown_items: usize,
}

impl Recommend {
    /// Words the shared arguments for this command.
    pub(super) fn describe(flag: clap::Arg) -> clap::Arg {
        match flag.get_id().as_str() {
            "data" => flag
                .value_name("RATINGS")
                .help("What the users have rated; they need not have been in training"),
            "model" | "out" | "top" | "rows" | "header" | "encoding" | "ignore_columns" => flag,
            _ => flag.hide(true),
        }
    }

    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        if self.top == 0 {
            return Err(wrong_call!("--top must be at least 1"));
        }
        require_extension("--out", &self.out, &["csv", "parquet"])?;
        self.inputs.prepare_output(&self.out)?;
        let Some(recommender) = self.inputs.recommender(backend, console)? else {
            return Err(self
                .inputs
                .refuse_other_model("`rbm recommend`", backend, console));
        };
        let lists = recommender.recommend(self.inputs.data(), self.top)?;
        lists.save(&self.out)?;
        let users = lists.users().len();
        let rows = lists.rows().count();
        console.result(&Report {
            written: Written::new(&self.out, format!("{rows} items for {users} users")),
            users,
            rows,
            unknown_items: lists.unknown_items(),
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written.fmt(out)
    }
}
