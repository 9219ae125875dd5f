//! The cells of a sheet as lines with commas. A row's number is its line's.

use std::borrow::Cow;

use calamine::{DataRef, DataType, ExcelDateTime, XlsxCellFormulaMetadataRecord};

use crate::error::{Parsed, problem};

/// The rows and columns that Excel itself allows.
const MOST: (u32, u32) = (1 << 20, 1 << 14);

pub(super) struct Sheet {
    pub(super) text: String,
    pub(super) notice: Option<String>,
}

/// What the formulas so far have given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Results {
    None,
    Zeros,
    Others,
}

pub(super) struct SheetBuilder {
    /// Each row as far as its last value, and the number of commas in that.
    rows: Vec<(String, usize)>,
    last: Option<(u32, u32)>,
    commas: usize,
    value_bytes: usize,
    most_bytes: u64,
    results: Results,
}

impl SheetBuilder {
    pub(super) fn new(most_bytes: u64) -> Self {
        Self {
            rows: Vec::new(),
            last: None,
            commas: 0,
            value_bytes: 0,
            most_bytes,
            results: Results::None,
        }
    }

    pub(super) fn push(&mut self, cell: &XlsxCellFormulaMetadataRecord) -> Parsed<()> {
        if cell.formula.is_some() {
            self.note_result(cell)?;
        }
        let text = text(&cell.value);
        if text.is_empty() {
            return Ok(());
        }
        if cell.pos.0 >= MOST.0 || cell.pos.1 >= MOST.1 || self.last >= Some(cell.pos) {
            return Err(problem!(
                "the workbook is damaged (a cell is out of place); save it again, or as CSV"
            ));
        }
        self.last = Some(cell.pos);
        let (row, column) = (cell.pos.0 as usize, cell.pos.1 as usize);
        self.commas = self.commas.max(column);
        self.value_bytes += text.len();
        // Empty cells and repeated words take no room in the file.
        if (row as u64 + 1) * (self.commas as u64 + 1) + self.value_bytes as u64 > self.most_bytes {
            return Err(problem!(
                "as far as cell {}, the sheet takes more than the limit of {} MiB; remove stray cells, or split it",
                address(cell.pos),
                self.most_bytes >> 20
            ));
        }
        self.rows.resize_with(row + 1, Default::default);
        let (line, commas) = &mut self.rows[row];
        line.extend(std::iter::repeat_n(',', column - *commas));
        line.push_str(&text);
        *commas = column;
        Ok(())
    }

    fn note_result(&mut self, cell: &XlsxCellFormulaMetadataRecord) -> Parsed<()> {
        if cell.value.is_empty() {
            return Err(problem!(
                "cell {} holds a formula without its result; open the workbook in a spreadsheet program and save it",
                address(cell.pos)
            ));
        }
        self.results = self.results.max(match cell.value.get_float() {
            Some(0.0) => Results::Zeros,
            _ => Results::Others,
        });
        Ok(())
    }

    pub(super) fn finish(self) -> Parsed<Sheet> {
        if self.rows.is_empty() {
            return Err(problem!("the sheet is empty"));
        }
        let mut text = String::new();
        for (line, commas) in self.rows {
            text.push_str(&line);
            text.extend(std::iter::repeat_n(',', self.commas - commas));
            text.push('\n');
        }
        // XlsxWriter, which pandas uses, stores 0 for a result that it has not computed.
        let notice = (self.results == Results::Zeros).then(|| {
            "every formula gives 0; if a script wrote them, open the workbook in a spreadsheet program and save it".to_owned()
        });
        Ok(Sheet { text, notice })
    }
}

fn text<'a>(value: &'a DataRef) -> Cow<'a, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) => number.to_string().into(),
        DataRef::Bool(true) => "TRUE".into(),
        DataRef::Bool(false) => "FALSE".into(),
        DataRef::DateTime(time) => date(time).into(),
        DataRef::Error(error) => error.to_string().into(),
        DataRef::SharedString(words) => field(words),
        DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => {
            field(words)
        }
    }
}

/// Headers are often wrapped by hand, so a line break is a space.
fn field(words: &str) -> Cow<'_, str> {
    if !words.contains([',', '"', '\r', '\n']) {
        return words.into();
    }
    let line = words.replace("\r\n", " ").replace(['\r', '\n'], " ");
    format!("\"{}\"", line.replace('"', "\"\"")).into()
}

/// Excel holds a date as a count of days, which must not pass for a measurement.
fn date(time: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    let days = time.as_f64();
    if time.is_duration() || !(0.0..LAST_DAY).contains(&days) {
        return format!("{days} days");
    }
    match time.to_ymd_hms_milli() {
        (.., hour, minute, second, _) if days < 1.0 => format!("{hour:02}:{minute:02}:{second:02}"),
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// Such as `AB12`.
fn address((row, column): (u32, u32)) -> String {
    let places = std::iter::successors(Some(column), |&rest| (rest / 26).checked_sub(1));
    let letters = Vec::from_iter(places.map(|place| char::from(b'A' + (place % 26) as u8)));
    format!(
        "{}{}",
        String::from_iter(letters.iter().rev()),
        u64::from(row) + 1
    )
}
