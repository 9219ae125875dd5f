//! What becomes of the cells that are not plain numbers while a file is read: levels, and gaps.

use crate::categorical::{Code, Coder, Levels, UnseenList};
use crate::error::{Parsed, counted, problem, quoted};
use crate::gaps::{GapList, GapValue, with_stand_ins};
use crate::roles::Roles;
use crate::spelling::case_notice;
use crate::{Categorical, Dataset, Hint, Message, ReadOptions, columns, limits};

pub(super) struct Coding {
    roles: Roles,
    /// An entry for each column of the file, or none at all if no column is categorical.
    coders: Vec<Option<Coder>>,
    /// Where each of the model's columns is among the values, if they are in another order.
    order: Option<Vec<usize>>,
    /// The levels met so far, in all columns.
    level_count: usize,
    /// Whether the levels are the file's, and not a model's.
    learns_levels: bool,
    may_lack_values: bool,
    gap_value: Option<GapValue>,
    gaps: GapList,
    unseen: UnseenList,
}

impl Coding {
    pub(super) fn plan(
        options: &ReadOptions,
        roles: &Roles,
        names: Option<&[String]>,
    ) -> Parsed<Self> {
        let width = roles.values_before(roles.columns);
        let mut coding = Self {
            roles: roles.clone(),
            coders: Vec::new(),
            order: known_order(options, roles, names)?,
            level_count: 0,
            learns_levels: options.known_columns.is_empty(),
            may_lack_values: options.gaps,
            gap_value: options.gap_value.clone(),
            gaps: GapList::new(width),
            unseen: UnseenList::new(width),
        };
        if !options.has_categories() {
            return Ok(coding);
        }
        limits::check_categorical_width(roles.columns)?;
        coding.coders.resize_with(roles.columns, || None);
        let values: Vec<usize> = roles.values().collect();
        match (&options.known_columns[..], &options.categorical) {
            ([], Categorical::Columns(wanted) | Categorical::Inferred(wanted)) => {
                for wanted in wanted {
                    let column = roles
                        .chosen(wanted, names)
                        .map_err(|problem| problem.about(Hint::Categorical))?;
                    coding.coders[column] = Some(Coder::default());
                }
            }
            ([], _) => {
                for column in values {
                    coding.coders[column] = Some(Coder::default());
                }
            }
            (known, _) => {
                for (index, known) in known.iter().enumerate() {
                    let index = coding.order.as_ref().map_or(index, |order| order[index]);
                    coding.coders[values[index]] = (known.levels.as_deref())
                        .map(|levels| Coder::known(levels, known.unseen_levels));
                }
            }
        }
        Ok(coding)
    }

    /// Makes one more column of the file categorical.
    pub(super) fn add(&mut self, column: usize) -> Parsed<()> {
        limits::check_categorical_width(self.roles.columns)?;
        self.coders.resize_with(self.roles.columns, || None);
        self.coders[column] = Some(Coder::default());
        Ok(())
    }

    pub(super) fn has_categories(&self) -> bool {
        !self.coders.is_empty()
    }

    #[inline]
    pub(super) fn is_categorical(&self, column: usize) -> bool {
        matches!(self.coders.get(column), Some(Some(_)))
    }

    /// Whether the column is categorical, and has or would take a level that is spelled so.
    pub(super) fn takes_level(&self, column: usize, text: &str) -> bool {
        (self.learns_levels && self.is_categorical(column)) || self.has_level(column, text)
    }

    /// Whether the column is categorical, and has a level that is spelled so.
    pub(super) fn has_level(&self, column: usize, text: &str) -> bool {
        matches!(self.coders.get(column), Some(Some(coder)) if coder.has_level(text))
    }

    #[inline]
    pub(super) fn gap_value(&self) -> Option<&GapValue> {
        self.gap_value.as_ref()
    }

    /// Whether the matrix holds each number as the file does.
    pub(super) fn is_plain(&self) -> bool {
        !self.has_categories() && self.gap_value.is_none()
    }

    pub(super) fn are_zeros_gaps(&self) -> bool {
        self.gap_value().is_some_and(|gap| gap.number == Some(0.0))
    }

    /// Whether the column's zeros are gaps, as all may be, or as a level that the model has not seen.
    pub(super) fn lacks_zero(&self, column: usize) -> bool {
        self.are_zeros_gaps()
            || matches!(self.coders.get(column), Some(Some(coder)) if coder.is_gap("0"))
    }

    /// What `code` makes of a cell, or `None` if the column is not categorical.
    #[inline]
    pub(super) fn code(
        &mut self,
        row: usize,
        column: usize,
        code: impl FnOnce(&mut Coder) -> Parsed<Code>,
    ) -> Parsed<Option<f32>> {
        let Some(Some(coder)) = self.coders.get_mut(column) else {
            return Ok(None);
        };
        let before = coder.level_count();
        let code = code(coder)?;
        self.level_count += coder.level_count() - before;
        limits::check_all_levels(self.level_count)?;
        match code {
            Code::Level(index) => Ok(Some(index as f32)),
            Code::Unseen(level) => {
                let column = self.roles.values_before(column);
                self.gaps.push(row, column);
                self.unseen.push(row, column, level)?;
                Ok(Some(0.0))
            }
        }
    }

    /// Notes that a cell is missing, and gives what the matrix holds for now, if gaps are allowed.
    pub(super) fn gap(&mut self, row: usize, column: usize) -> Option<f32> {
        self.may_lack_values.then(|| {
            self.gaps.push(row, self.roles.values_before(column));
            0.0
        })
    }

    /// Gives the dataset its levels, its final codes, its gaps, and the model's order of columns.
    pub(super) fn finish(self, dataset: &mut Dataset) {
        if self.has_categories() {
            let (levels, indices): (Vec<_>, Vec<_>) = (self.coders.into_iter().zip(0..))
                .filter(|&(_, column)| self.roles.is_value(column))
                .map(|(coder, _)| coder.map(Coder::finish).unzip())
                .map(|(levels, indices)| (levels, indices.unwrap_or_default()))
                .unzip();
            dataset.matrix = dataset.matrix.recoded(&indices);
            let notice = levels
                .iter()
                .flatten()
                .find_map(|levels| case_notice("levels", levels));
            dataset.notices.extend(notice.map(Message::from));
            if self.learns_levels {
                dataset
                    .notices
                    .extend(size_notice(&levels, dataset.column_names()));
            }
            dataset.levels = Levels::new(levels);
        }
        dataset.gap_value = self.gap_value.map(|gap| gap.text);
        if let Some(gaps) = self.gaps.finish(dataset.matrix.rows()) {
            dataset.matrix = with_stand_ins(&dataset.matrix, &gaps);
            dataset.gaps = Some(gaps);
        }
        if let Some(unseen) = self.unseen.finish(dataset.matrix.rows()) {
            dataset
                .notices
                .push(unseen.notice(dataset.column_names()).into());
            dataset.unseen = Some(unseen);
        }
        if let Some(order) = &self.order {
            dataset.reorder(order);
        }
    }
}

/// Names the column with the most levels, if they are so many that it may hold codes.
fn size_notice(levels: &[Option<Vec<String>>], names: Option<&[String]>) -> Option<Message> {
    const MANY: usize = 100;
    let counts = levels
        .iter()
        .map(|levels| levels.as_ref().map_or(0, Vec::len));
    let (count, column) = counts.zip(0..).max().filter(|&(count, _)| count > MANY)?;
    let name = names.map_or_else(
        || format!("input {}", column + 1),
        |names| format!("column {}", quoted(&names[column])),
    );
    let notice = Message::from(format!(
        "{name} has {count} levels, each of which is a unit"
    ));
    Some(notice.pass([Hint::IdColumn, Hint::IGNORED_COLUMNS], "if it holds codes"))
}

/// Checks that the file has the model's columns, and finds them if they are in another order.
fn known_order(
    options: &ReadOptions,
    roles: &Roles,
    names: Option<&[String]>,
) -> Parsed<Option<Vec<usize>>> {
    if let (Some(names), Some(wanted)) = (names, options.known_names()) {
        let own: Vec<String> = roles.values().map(|column| names[column].clone()).collect();
        return (own != wanted)
            .then(|| columns::positions(&own, &wanted))
            .transpose();
    }
    let (found, wanted) = (roles.value_columns()?, options.known_columns.len());
    if wanted == 0 || found == wanted {
        return Ok(None);
    }
    let columns = counted(found, "column");
    let problem = problem!("it has {columns}, but the model takes {wanted}");
    Err(match found > wanted {
        true => problem.advise("remove the others").pass(
            [Hint::LabelColumn, Hint::IdColumn, Hint::IGNORED_COLUMNS],
            "",
        ),
        false => problem.advise("give the columns that it was trained on"),
    })
}
