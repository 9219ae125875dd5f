//! svmlight and LIBSVM: an example a line, as a label and then `index:value` pairs.
//!
//! Nothing says whether indices start at 0 or at 1. A guess from the smallest could go one way for
//! the training file and the other way for the test file, so the caller says.
//!
//! If a row has several classes or none, the labels are left out with a notice.

use super::entries::{Entries, Precision};
use super::{Format, Input, text};
use crate::error::{Parsed, Problem, problem, quoted};
use crate::options::Indexing;
use crate::{Dataset, Hint, IndexBase, Labels, Message, Orientation, ReadOptions, limits};

const COUNT_FROM_ZERO: Hint = Hint::IndexBase(IndexBase::Zero);
const COUNT_FROM_ONE: Hint = Hint::IndexBase(IndexBase::One);

pub(super) const FORMAT: Format = Format {
    name: "svmlight",
    has_named_arrays: false,
    recognises,
    header: None,
    dataset,
    labels: |input| labels(&text::decode(input)?, input.options),
};

/// A line that is not blank, without its comment.
struct Line<'a> {
    number: usize,
    /// Numbers with commas between them. With several classes to a row, there may be none.
    label: &'a str,
    pairs: &'a str,
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    text::lines(text).filter_map(|(line, number)| {
        let line = line.split('#').next()?.trim();
        let first = line.split_whitespace().next()?;
        let (label, pairs) = line.split_at(if first.contains(':') { 0 } else { first.len() });
        Some(Line {
            number,
            label,
            pairs,
        })
    })
}

impl Line<'_> {
    fn has_sound_label(&self) -> bool {
        let is_number = |class: &str| class.parse::<f64>().is_ok();
        self.label.is_empty() || self.label.split(',').all(is_number)
    }

    /// Without the query that ranking data has.
    fn words(&self) -> impl Iterator<Item = &str> {
        (self.pairs.split_whitespace()).skip_while(|word| word.starts_with("qid:"))
    }
}

fn pair(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok()?))
}

/// Whether the first line that has a label and more goes on with pairs.
fn recognises(input: Input) -> bool {
    let start = text::start(input);
    let mut sound = lines(&start).take_while(Line::has_sound_label);
    let first = sound.find(|line| !line.label.is_empty() && line.words().next().is_some());
    // The end of a long line may have been cut off.
    let has_pairs = |line: Line| line.words().take(8).all(|word| pair(word).is_some());
    text::is_text(input) && first.is_some_and(has_pairs)
}

fn dataset(input: Input) -> Parsed<Dataset> {
    let options = input.options;
    let is_transposed = options.orientation == Orientation::ColumnPerExample;
    let misfit = (is_transposed.then_some(Hint::ColumnPerExample))
        .or(options.label_column.as_ref().map(|_| Hint::LabelColumn))
        .or(options.weight_column.as_ref().map(|_| Hint::WeightColumn))
        .or(options.id_column.as_ref().map(|_| Hint::IdColumn));
    if let Some(option) = misfit {
        let problem = problem!("an svmlight file has an example a line, with its label first");
        return Err(problem.remedy("leave out", [option], ""));
    }
    let text = text::decode(input)?;
    let base = match options.indexing {
        Indexing::From(base) => base,
        Indexing::Unknown => evident_base(&text, options.width())?,
    };
    let width = options.width().map_or(u64::MAX, |width| width as u64);
    let most = text.bytes().filter(|&byte| byte == b':').count();
    let mut reader = PairReader {
        entries: Entries::new(
            [u64::MAX, width],
            most,
            Precision::Double,
            input.bytes.len(),
        )?,
        width: options.width(),
        base,
        indices: Vec::new(),
    };
    let mut rows = 0;
    let mut lowest = usize::MAX;
    let mut highest = 0;
    for line in lines(&text) {
        (reader.add_row(rows, &line))
            .map_err(|problem| problem.at(format_args!("line {}", line.number)))?;
        if let Some((&first, &last)) = reader.indices.first().zip(reader.indices.last()) {
            lowest = lowest.min(first);
            highest = highest.max(last);
        }
        rows += 1;
    }
    let columns = highest.saturating_add(1) - base.first();
    let shape = [rows, options.width().unwrap_or(columns)];
    let entries = reader.entries.with_shape(shape.map(|length| length as u64));
    let mut dataset = entries.dataset(options)?;
    dataset.index_base = Some(base);
    if lowest > base.first() && base == IndexBase::Zero && options.width().is_none() {
        let notice =
            Message::from("svmlight indices count from 0 here, so the first column is empty");
        dataset
            .notices
            .push(notice.pass([COUNT_FROM_ONE], "to leave it out"));
    }
    match labels(&text, options) {
        Ok(labels) => dataset.labels = Some(labels),
        Err(problem) => dataset.notices.push(problem.at("left out the labels")),
    }
    Ok(dataset)
}

/// The only base with which the indices fit a model of this `width`.
fn evident_base(text: &str, width: Option<usize>) -> Parsed<IndexBase> {
    let has = |wanted: usize| {
        lines(text).any(|line| {
            line.words()
                .filter_map(pair)
                .any(|(index, _)| index == wanted)
        })
    };
    if has(0) {
        Ok(IndexBase::Zero)
    } else if width.is_some_and(has) {
        Ok(IndexBase::One)
    } else {
        Err(
            problem!("nothing shows whether index 1 is the model's first column or its second")
                .pass([COUNT_FROM_ONE], "if it is the first, as in LIBSVM's files")
                .remedy("else", [COUNT_FROM_ZERO], ""),
        )
    }
}

struct PairReader {
    entries: Entries,
    width: Option<usize>,
    base: IndexBase,
    /// Those of the last row, sorted.
    indices: Vec<usize>,
}

impl PairReader {
    fn add_row(&mut self, row: usize, line: &Line) -> Parsed<()> {
        if !line.has_sound_label() {
            return Err(problem!(
                "the label {} is not a number; correct or remove the line",
                quoted(line.label)
            ));
        }
        self.indices.clear();
        for word in line.words() {
            let (index, value) = pair(word).ok_or_else(|| {
                problem!("{} is not a pair such as 3:0.5; correct it", quoted(word))
            })?;
            let column = index.checked_sub(self.base.first());
            (column.and_then(|column| self.entries.push([row, column], value)))
                .ok_or_else(|| self.outside(index))?;
            self.indices.push(index);
        }
        self.indices.sort_unstable();
        match self.indices.windows(2).find(|two| two[0] == two[1]) {
            Some(two) => Err(problem!("index {} is given twice; remove one", two[0])),
            None => Ok(()),
        }
    }

    fn outside(&self, index: usize) -> Problem {
        let first = self.base.first();
        let advice = "remove the features that the model was not trained on";
        match self.width {
            _ if index < first => problem!("index 0 is used, but the indices are to count from 1")
                .pass([COUNT_FROM_ZERO], ""),
            None => problem!("index {index} is too large; correct it"),
            Some(width) if index == width => {
                problem!("index {index} is beyond the expected {width} columns, which count from 0")
                    .pass([COUNT_FROM_ONE], "if index 1 is the model's first column")
                    .advise(advice)
            }
            Some(width) => problem!(
                "index {index} is beyond the expected {width} columns, which count from {first}; {advice}"
            ),
        }
    }
}

fn labels(text: &str, options: &ReadOptions) -> Parsed<Labels> {
    limits::check_text_rows(lines(text).count())?;
    let mut labels = Labels::default();
    for line in lines(text) {
        let outcome = match line.label.contains(',') || !line.has_sound_label() {
            true => Err(problem!("{} is not one class", quoted(line.label))),
            false => labels.push(line.label, options),
        };
        outcome.map_err(|problem| problem.at(format_args!("line {}", line.number)))?;
    }
    Ok(labels)
}
