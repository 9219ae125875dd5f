//! Named settings. Each is a config file: a base that several may share, and lines of its own.

use std::str::FromStr;

use burn_rbm::{Units, VisibleLayer};

use super::choices::{Classifier, HiddenUnits};
use super::rules::Profile;
use crate::declaration::forms::as_text;
use crate::error::SettingError;

/// What an RBM is trained as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Alone,
    /// A part of a stack.
    Layer,
    /// A convolutional part of one.
    Convolution,
}

/// How a preset finds the settings that it leaves out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rule {
    Features,
    Generative,
    Gaussian,
    Factors,
    Family,
}

/// Settings to start from. It is parsed from its name, such as `generative`.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[display("{name}")]
pub struct Preset {
    name: &'static str,
    description: &'static str,
    base: &'static str,
    own: &'static str,
    /// What gives the settings that it leaves out.
    pub(super) rule: Option<Rule>,
}

const FEATURES: Preset = Preset {
    name: "features",
    description: "Features for a classifier (the default).",
    base: include_str!("../../presets/features.toml"),
    own: "",
    rule: Some(Rule::Features),
};

const GENERATIVE: Preset = Preset {
    name: "generative",
    description: "A good likelihood, for samples, scores and filling gaps.",
    base: include_str!("../../presets/generative.toml"),
    own: "",
    rule: Some(Rule::Generative),
};

const PLAIN: Preset = Preset {
    name: "plain",
    description: "CD-1 with constant-rate SGD and nothing else: the one to benchmark.",
    base: include_str!("../../presets/plain.toml"),
    own: "",
    rule: None,
};

const CLASSIFIER: Preset = Preset {
    name: "classifier",
    description: "An accurate classifier (the default with --classifier discriminative or hybrid).",
    base: include_str!("../../presets/classifier.toml"),
    own: "",
    rule: None,
};

const GAUSSIAN: Preset = Preset {
    name: "gaussian",
    description: "Features of real values (the default when a column is Gaussian, ordinal or a count).",
    base: include_str!("../../presets/gaussian.toml"),
    own: "",
    rule: Some(Rule::Gaussian),
};

const FACTORS: Preset = Preset {
    name: "factors",
    description: "Real-valued features (the default with --hidden-units gaussian, relu or drelu).",
    base: include_str!("../../presets/factors.toml"),
    own: "",
    rule: Some(Rule::Factors),
};

pub(super) const FAMILY: Preset = Preset {
    name: "family",
    description: "Motifs, contacts and mutation scores of proteins or RNAs (the default for an alignment).",
    base: include_str!("../../presets/family.toml"),
    own: "",
    rule: Some(Rule::Family),
};

const PRETRAIN: Preset = Preset {
    name: "pretrain",
    description: "A layer of a stack that is to be fine-tuned (the default of `rbm pretrain`).",
    base: include_str!("../../presets/pretrain.toml"),
    own: "",
    rule: None,
};

const CONVOLUTIONAL: Preset = Preset {
    name: "convolutional",
    description: "A sparse convolutional layer of a stack (the default with --conv).",
    base: include_str!("../../presets/convolutional.toml"),
    own: "",
    rule: None,
};

const CONVOLUTIONAL_GAUSSIAN: Preset = Preset {
    name: "convolutional-gaussian",
    description: "The same on Gaussian pixels, such as those of photographs.",
    base: include_str!("../../presets/convolutional-gaussian.toml"),
    ..CONVOLUTIONAL
};

/// A model of picture patches, trained as the models of Chen et al. (2015) are here.
macro_rules! on_patches {
    ($name:literal, $description:literal, $own:literal) => {
        Preset {
            name: $name,
            description: $description,
            base: include_str!("../../presets/patches/base.toml"),
            own: include_str!(concat!("../../presets/patches/", $own, ".toml")),
            rule: None,
        }
    };
}

/// A row of the tables in Tomczak (2015), by the protocol of its section 5.3.
macro_rules! tomczak {
    ($name:literal, $row:literal, $own:literal) => {
        Preset {
            name: concat!("tomczak-", $name),
            description: concat!("Tomczak's ", $row, "."),
            base: include_str!("../../presets/tomczak.toml"),
            own: $own,
            rule: None,
        }
    };
}

#[rustfmt::skip]
const PRESETS: &[Preset] = &[
    FEATURES,
    GENERATIVE,
    PLAIN,
    GAUSSIAN,
    FACTORS,
    FAMILY,
    CLASSIFIER,
    PRETRAIN,
    CONVOLUTIONAL,
    CONVOLUTIONAL_GAUSSIAN,
    on_patches!("topographic", "An ordered ring of edge detectors, from the output of `rbm patches`.", "tosgrbm"),
    on_patches!("topographic-torus", "An ordered map of edge detectors in two dimensions.", "torus"),
    on_patches!("chen-srbm", "Chen's SRBM: a target for each unit's mean activation.", "srbm"),
    on_patches!("chen-sgrbm", "Chen's SGRBM: sparse disjoint groups.", "sgrbm"),
    on_patches!("chen-ntosgrbm", "Chen's NTOSGRBM: SGRBM with weight decay by groups.", "ntosgrbm"),
    on_patches!("chen-tosgrbm", "Chen's TOSGRBM: the same as topographic.", "tosgrbm"),
    tomczak!("rbm", "RBM: no regularizer", ""),
    tomczak!("wd", "RBM+wd: weight decay", r#"regularizer = ["weight-decay=1e-3"]"#),
    tomczak!("itr", "RBM+itr: entropy", r#"regularizer = ["entropy=1e-2"]"#),
    tomczak!("ortho", "RBM+ortho: orthonormality", r#"regularizer = ["orthonormal=1e-4"]"#),
    tomczak!("rc", "RBM+rc: the reconstruction cost", r#"regularizer = ["reconstruction=1e-4"]"#),
    tomczak!("wd-ortho", "RBM+wd+ortho", r#"regularizer = ["weight-decay=1e-4", "orthonormal=1e-4"]"#),
    tomczak!("wd-rc", "RBM+wd+rc", r#"regularizer = ["weight-decay=1e-4", "reconstruction=1e-4"]"#),
    tomczak!("itr-ortho", "RBM+itr+ortho", r#"regularizer = ["entropy=1e-4", "orthonormal=1e-4"]"#),
    tomczak!("itr-rc", "RBM+itr+rc: the paper's best", r#"regularizer = ["entropy=1e-4", "reconstruction=1e-4"]"#),
    tomczak!("sparse", "RBM+sparse: a target rate of activity", r#"regularizer = ["sparsity=1"]"#),
    tomczak!("max-norm", "RBM+max-norm", "max-norm = 3.0"),
    tomczak!("dropout", "RBM+Dropout", "dropout = 0.5"),
    tomczak!("dropconnect", "RBM+Dropconnect", "dropconnect = 0.5"),
    tomczak!("classrbm", "ClassRBM, trained generatively", r#"classifier = "generative""#),
];

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = PRESETS;

    /// The preset of a run that names none.
    pub(super) fn default_for(
        classifier: Option<Classifier>,
        profile: &Profile,
        hidden: HiddenUnits,
        role: Role,
    ) -> Self {
        match classifier {
            _ if role == Role::Convolution && profile.layer.has(Units::Gaussian) => {
                CONVOLUTIONAL_GAUSSIAN
            }
            _ if role == Role::Convolution => CONVOLUTIONAL,
            Some(Classifier::Discriminative | Classifier::Hybrid) => CLASSIFIER,
            Some(Classifier::None) | None if profile.is_family && role == Role::Alone => FAMILY,
            _ if hidden != HiddenUnits::Bernoulli => FACTORS,
            _ if !profile.layer.has_only_probabilities() => GAUSSIAN,
            _ if role == Role::Layer => PRETRAIN,
            Some(Classifier::None | Classifier::Generative) | None => FEATURES,
        }
    }

    /// The preset whose settings stand for this one's with these units. Persistent chains mix too
    /// slowly between two real-valued layers, so `generative` gives way to `factors` there.
    pub(super) fn suited_to(self, layer: &VisibleLayer, hidden: HiddenUnits) -> Self {
        let are_real = hidden != HiddenUnits::Bernoulli && layer.has(Units::Gaussian);
        match self.rule {
            Some(Rule::Generative) if are_real => FACTORS,
            _ => self,
        }
    }

    /// What it is parsed from.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it is for, in one sentence.
    pub fn description(self) -> &'static str {
        self.description
    }

    /// Its settings, as a config file.
    pub fn text(self) -> String {
        let text = format!("# {}\n{}{}", self.description, self.base, self.own);
        text.trim_end().to_owned() + "\n"
    }
}

#[cfg(feature = "clap")]
impl clap::ValueEnum for Preset {
    fn value_variants<'a>() -> &'a [Self] {
        PRESETS
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name.into())
    }
}

as_text!(Preset);

impl FromStr for Preset {
    type Err = SettingError;

    fn from_str(name: &str) -> Result<Self, SettingError> {
        let found = PRESETS.iter().find(|preset| preset.name == name).copied();
        found.ok_or_else(|| SettingError::UnknownPreset {
            name: name.to_owned(),
        })
    }
}
