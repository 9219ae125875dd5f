//! Text for a user, in which each option is a typed hint.

use std::fmt::{self, Display};

use crate::Hint;

/// What an [`Error`](crate::Error) or a [notice](crate::Dataset::notices) says.
///
/// ```
/// use burn_rbm_data::{Header, Hint, ReadOptions, read_bytes};
///
/// let dataset = read_bytes("table.csv", b",0,1\n0,0.5,2\n1,1.5,3\n", &ReadOptions::default())?;
/// let notice = &dataset.notices()[0];
/// assert!(notice.hints().eq([&Hint::Header(Header::Absent)]));
/// assert!(notice.to_string().ends_with("pass `Header::Absent` if it is data"));
/// assert!(notice.spelled(|_| "header=False".into()).ends_with("pass header=False if it is data"));
/// # Ok::<(), burn_rbm_data::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Text(String),
    /// An option that the message is about.
    Subject(Hint),
    /// Remedies that follow one another are alternatives.
    Remedy(Remedy),
}

/// Such as "pass A or B if it is data".
#[derive(Debug, Clone, PartialEq, Eq)]
struct Remedy {
    action: &'static str,
    hints: Vec<Hint>,
    purpose: String,
}

impl Message {
    /// The options that it names, in order.
    pub fn hints(&self) -> impl Iterator<Item = &Hint> {
        self.0.iter().flat_map(|part| match part {
            Part::Text(_) => &[],
            Part::Subject(hint) => std::slice::from_ref(hint),
            Part::Remedy(remedy) => &remedy.hints[..],
        })
    }

    /// The text, with each option as `spell` names it.
    pub fn spelled(&self, spell: impl Fn(&Hint) -> String) -> String {
        let mut text = String::new();
        let mut last_action = None;
        for part in &self.0 {
            let previous = last_action.take();
            match part {
                Part::Text(words) => text += words,
                Part::Subject(hint) => text += &spell(hint),
                Part::Remedy(remedy) => {
                    text += if previous.is_some() { ", or " } else { "; " };
                    text += &remedy.spelled(previous, &spell);
                    last_action = Some(remedy.action);
                }
            }
        }
        text
    }

    /// Leaves out the advice to use options that the user has no way to set.
    pub fn retain_hints(&mut self, can_be_set: impl Fn(&Hint) -> bool) {
        self.0.retain_mut(|part| match part {
            Part::Remedy(remedy) if !remedy.hints.is_empty() => {
                remedy.hints.retain(&can_be_set);
                !remedy.hints.is_empty()
            }
            _ => true,
        });
    }

    /// Goes on with more text, or with an option.
    pub(crate) fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Says first where it applies.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self::from(format!("{place}: ")).then(self)
    }

    /// Says first which option it is about.
    pub(crate) fn about(self, option: Hint) -> Self {
        Self::from(option).then(": ").then(self)
    }

    /// Adds a remedy that needs no option.
    pub(crate) fn advise(self, action: &'static str) -> Self {
        self.remedy(action, [], "")
    }

    /// Adds the remedy of passing any one of the `hints`.
    pub(crate) fn pass(self, hints: impl Into<Vec<Hint>>, purpose: &str) -> Self {
        self.remedy("pass", hints, purpose)
    }

    pub(crate) fn remedy(
        mut self,
        action: &'static str,
        hints: impl Into<Vec<Hint>>,
        purpose: &str,
    ) -> Self {
        self.0.push(Part::Remedy(Remedy {
            action,
            hints: hints.into(),
            purpose: purpose.to_owned(),
        }));
        self
    }
}

impl Remedy {
    /// It does not repeat the action of the `previous` remedy.
    fn spelled(&self, previous: Option<&str>, spell: impl Fn(&Hint) -> String) -> String {
        let options = match &Vec::from_iter(self.hints.iter().map(spell))[..] {
            [] => String::new(),
            [only] => only.clone(),
            [others @ .., last] => format!("{} or {last}", others.join(", ")),
        };
        let is_repeated = previous == Some(self.action);
        let action = if is_repeated { "" } else { self.action };
        let mut words = vec![action, &options, &self.purpose];
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Hint> for Message {
    fn from(hint: Hint) -> Self {
        Self(vec![Part::Subject(hint)])
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(Hint::to_string))
    }
}
