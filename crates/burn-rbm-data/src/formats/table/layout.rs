//! Where the table lies within its file: below a title, right of a margin, under a header.

use super::cell;
use super::delimiter::Delimiter;
use super::empty_rows::EmptyRows;
use super::extent::{
    mark_gap_words, mark_trailing_gaps, remove_margin, usual_width, usual_width_of_words,
};
use super::header::{self, Verdict};
use super::rows::{Row, Rows};
use super::{amounts, heading, marks, row_names};
use crate::error::{Parsed, Problem, counted, problem, quoted};
use crate::options::Delimiting;
use crate::spreadsheet::unguarded;
use crate::{Header, Hint, Message, ReadOptions};

/// Where a table's text comes from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Origin {
    File,
    /// It was made of a file's columns, so its lines mean nothing to a user.
    Transposed,
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub(super) origin: Origin,
    pub(super) delimiter: Delimiter,
    /// Where the first row of data starts in the text.
    pub(super) start: usize,
    /// Empty columns to the left of the table.
    pub(super) margin: usize,
    pub(super) columns: usize,
    pub(super) names: Option<Vec<String>>,
    pub(super) empty_rows: EmptyRows,
    pub(super) notices: Vec<Message>,
}

impl Layout {
    pub(super) fn detect(text: &str, delimiter: Delimiter, options: &ReadOptions) -> Parsed<Self> {
        let mut sample = Rows::new(text, 0, delimiter).sample();
        sample.iter().try_for_each(|row| row.check_quotes(text))?;
        if let Some(gap) = &options.gap_value {
            mark_gap_words(&mut sample, gap);
        }
        let margin = remove_margin(&mut sample);
        if options.gaps {
            mark_trailing_gaps(&mut sample);
        }
        let has_words = options.has_categories();
        let columns = match has_words {
            true => usual_width_of_words(&sample),
            false => usual_width(&sample),
        };
        let columns = columns.ok_or_else(no_rows)?;
        let mut layout = Self {
            origin: Origin::File,
            delimiter,
            start: 0,
            margin,
            columns,
            names: None,
            empty_rows: EmptyRows::Spacing,
            notices: Vec::new(),
        };
        let short_header =
            row_names::complete_header(text, &mut sample, columns, delimiter, options.header)?;

        // A table of labels may have no numbers at all.
        let mut first = sample
            .iter()
            .position(|row| match has_words {
                true => row.width() == columns && !is_comment(row),
                false => is_data(row, columns),
            })
            .or_else(|| sample.iter().position(|row| row.width() == columns))
            .unwrap_or(0);
        let (above, below) = sample.split_at(first);
        let mut header =
            match short_header.or_else(|| header::with_optional_label(&sample, columns, options)) {
                None => layout.header_above(text, above, below, options)?,
                found => found,
            };
        if header.is_none() {
            match header::judge(&below[0], &below[1..], options) {
                Verdict::Header(notice) => {
                    header = Some(first);
                    layout.notices.extend(notice);
                }
                Verdict::Data(notice) => layout.notices.extend(notice),
                Verdict::Ambiguous => return Err(ambiguous(text, &below[0])),
                Verdict::StrayWord(column) => return Err(stray_word(text, &below[0], column)),
            }
        }
        if header.is_none() {
            if layout.could_be_one_column(below, options) && options.header == Header::Detect {
                marks::refuse_split_decimals(text, below)?;
            }
            // A row that fits the table is never dropped as a title: reading it names its fault.
            first = above
                .iter()
                .position(|row| !layout.is_title(row))
                .unwrap_or(first);
        }

        let title = &sample[..header.unwrap_or(first)];
        if let Some(row) = title.first() {
            let lines = counted(title.len(), "line");
            layout.notices.push(
                format!(
                    "skipped {lines} above the table, starting with {}",
                    row.shown(text)
                )
                .into(),
            );
        }
        if let Some(index) = header {
            let mut names = layout.names_in(&sample[index], &sample[index + 1..]);
            first = index + heading::join_levels(text, &mut names, &sample[index..], options)?;
            layout.columns = names.len();
            layout.names = Some(names);
        }
        let start = sample.get(first).ok_or_else(no_rows)?;
        // Rows of empty cells may come first, unless they set off a title.
        layout.start = match header {
            Some(_) => sample[first - 1].end,
            None if first == 0 && margin == 0 => 0,
            None => start.offset,
        };
        // An example in a table with an index has at least that.
        if options.gaps && !layout.has_index() {
            layout.empty_rows = EmptyRows::Gaps;
        }
        // Without names, these could as well be columns whose values are all missing.
        if layout.names.is_none() && margin + start.cells.len() > columns {
            layout
                .notices
                .push("left out empty columns at the edge of the table".into());
        }
        Ok(layout)
    }

    /// Which of the rows above the first numbers is the header.
    fn header_above(
        &self,
        text: &str,
        above: &[Row],
        below: &[Row],
        options: &ReadOptions,
    ) -> Parsed<Option<usize>> {
        if options.header == Header::Absent {
            return Ok(None);
        }
        // A header also fits if it names columns that the rows leave empty.
        let widths = self.columns..=self.columns.max(below[0].cells.len());
        let fits = |row: &Row| widths.contains(&self.names_in(row, below).len());
        // Of two full rows the second is faulty data, unless spaces made cells of a title's words.
        let is_full = |row: &Row| row.width() == self.columns && !is_comment(row);
        // Above one column a title is a full row too, and only an empty line sets it off.
        let is_set_off =
            |&index: &usize| self.columns == 1 && above[index - 1].end < above[index].offset;
        let first_full = (1..above.len())
            .rfind(is_set_off)
            .or_else(|| above.iter().position(is_full));
        match (first_full, above.last()) {
            (Some(index), _) if self.delimiter != Delimiter::SPACES => Ok(Some(index)),
            (_, Some(last)) if fits(last) => Ok(Some(above.len() - 1)),
            (_, Some(last))
                if last.cells.len() == 1
                    && !is_comment(last)
                    && self.could_be_one_column(below, options) =>
            {
                Err(problem!(
                    "line {} is either a title above two columns, or the name of one column with decimal commas",
                    last.line(text)
                ).pass([Hint::NO_HEADER], "").advise("use decimal points"))
            }
            (_, Some(last))
                if !is_comment(last)
                    && !last.has_value()
                    && last.filled().count() > 1
                    && self.delimiter != Delimiter::SPACES =>
            {
                let problem = problem!(
                    "line {} has {}, but the rows below have {}",
                    last.line(text),
                    counted(last.width(), "name"),
                    counted(self.columns, "cell"),
                );
                Err(self.with_advice_on_names(problem, last, &below[0]))
            }
            _ => Ok(None),
        }
    }

    fn with_advice_on_names(&self, problem: Problem, header: &Row, row: &Row) -> Problem {
        let problem = problem
            .advise("correct it")
            .pass([Hint::NO_HEADER], "if it is a title");
        let is_short = header.width() < self.columns;
        match amounts::split_advice(&row.cells) {
            split if is_short && self.delimiter == Delimiter::COMMA && !split.is_empty() => {
                problem.then(split)
            }
            _ if header.width() + 1 == self.columns => {
                problem.pass([Hint::HEADER], "if the first column names the rows")
            }
            _ => problem,
        }
    }

    fn could_be_one_column(&self, rows: &[Row], options: &ReadOptions) -> bool {
        let is_decimal = |row: &Row| row.width() == 1 || cell::is_value(&row.cells.join(","));
        options.delimiting == Delimiting::Unknown
            && self.delimiter == Delimiter::COMMA
            && self.columns == 2
            && rows.iter().all(is_decimal)
    }

    fn is_title(&self, row: &Row) -> bool {
        let words = row.filled().filter(|text| cell::is_text(text)).count();
        is_comment(row) || (row.width() != self.columns && 2 * words > row.filled().count())
    }

    /// Whether it is the upper level of a sheet's header, whose last name spans several columns.
    fn has_merged_cells(&self, header: &Row, below: &[Row]) -> bool {
        let has_corner = |row: &Row| row.get(0).is_empty() && row.filled().count() > 1;
        (header.width()..=header.cells.len()).contains(&self.columns)
            && has_corner(header)
            && below.first().is_some_and(has_corner)
    }

    fn names_in(&self, header: &Row, below: &[Row]) -> Vec<String> {
        let mut names: Vec<String> = header.cells[..header.width()]
            .iter()
            .map(|name| unguarded(name).to_owned())
            .collect();
        // `numpy.savetxt` writes its header as a comment.
        if names.len() > 1 && names[0] == "#" && self.delimiter == Delimiter::SPACES {
            names.remove(0);
        } else if let Some(name) = names[0].strip_prefix("# ") {
            names[0] = name.trim_start().to_owned();
        } else if self.has_merged_cells(header, below) {
            names.resize(self.columns, String::new());
        }
        names
    }
}

pub(super) fn no_rows() -> Problem {
    problem!("there are no rows of data")
}

pub(super) fn ambiguous(text: &str, row: &Row) -> Problem {
    problem!(
        "line {} ({}) could be a header or data",
        row.line(text),
        row.shown(text)
    )
    .pass([Hint::HEADER, Hint::NO_HEADER], "")
}

fn stray_word(text: &str, row: &Row, column: usize) -> Problem {
    problem!(
        "line {} could be a header or data, as {} in column {} is not a number",
        row.line(text),
        quoted(row.get(column)),
        column + 1
    )
    .advise("correct it")
    .pass([Hint::HEADER, Hint::NO_HEADER], "")
}

pub(super) fn is_comment(row: &Row) -> bool {
    row.get(0) == "#" || row.get(0).starts_with("# ") || row.get(0).starts_with("sep=")
}

fn is_data(row: &Row, columns: usize) -> bool {
    !row.filled().any(cell::is_text)
        || (row.width() == columns && row.has_value() && !is_comment(row))
}
