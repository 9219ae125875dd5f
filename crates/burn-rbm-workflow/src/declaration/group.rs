//! A group of settings, and the kinds of field that it has.

use std::path::PathBuf;

/// A group of settings, any of which may be missing.
///
/// A field is an `Option`, a list that is merged name by name, or another group. `= VALUE` gives it
/// a default that its help states. `=> VALUE` gives it one that the help leaves out, since it is
/// obvious or a preset overrides it. Its [`Scope`] says what it means to a stack.
macro_rules! settings {
    (
        $(#[doc = $about:literal])*
        $(#[command($($group:tt)*)])?
        pub struct $name:ident {$(
            #[doc = $help:literal]
            $(#[arg($($arg:tt)*)])?
            $(#[command($($command:tt)*)])?
            $(#[serde($($serde:tt)*)])?
            $(#[scope($scope:ident)])?
            $field:ident: $slot:ty $(= $stated:expr)? $(=> $unstated:expr)?,
        )*}
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
        $(#[cfg_attr(feature = "clap", command($($group)*))])?
        #[serde(default, rename_all = "kebab-case")]
        #[non_exhaustive]
        pub struct $name {$(
            // The help may end in `[default: …]`, which is no link.
            #[allow(rustdoc::broken_intra_doc_links)]
            #[doc = $help]
            $(#[cfg_attr(feature = "clap", arg($($arg)*))])?
            $(#[cfg_attr(feature = "clap", command($($command)*))])?
            $(#[cfg_attr(feature = "clap", arg(help = $crate::declaration::flags::help($help, $stated)))])?
            $(#[serde($($serde)*)])?
            pub $field: $slot,
        )*}

        impl $name {$(
            pastey::paste! {
                #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
                pub fn [<with_ $field>](
                    mut self,
                    value: impl $crate::declaration::IntoValue<<$slot as $crate::declaration::Slot>::Value>,
                ) -> Self {
                    $crate::declaration::Slot::set(&mut self.$field, value.into_value());
                    self
                }
            }
            $($crate::declaration::settings!(@or_default $field, $slot, $stated);)?
            $($crate::declaration::settings!(@or_default $field, $slot, $unstated);)?
        )*}

        impl $crate::declaration::Slot for $name {
            type Value = Self;

            fn set(&mut self, value: Self) {
                *self = value;
            }

            fn lay(&mut self, upper: Self) {
                $(self.$field.lay(upper.$field);)*
            }

            fn entries(&self, _: &'static str) -> Vec<$crate::declaration::Entry> {
                [$(self.$field.entries(stringify!($field))),*].concat()
            }
        }

        impl $crate::declaration::Group for $name {
            fn within(mut self, is_kept: impl Fn($crate::declaration::Scope) -> bool) -> Self {
                use $crate::declaration::Scope;
                $(if !is_kept([$(Scope::$scope,)? Scope::Layer][0]) {
                    self.$field = Default::default();
                })*
                self
            }

            fn names_in(scope: $crate::declaration::Scope) -> Vec<&'static str> {
                use $crate::declaration::Scope;
                let scopes = [$((stringify!($field), [$(Scope::$scope,)? Scope::Layer][0])),*];
                scopes.iter().filter(|(_, own)| *own == scope).map(|(name, _)| *name).collect()
            }
        }
    };
    (@or_default $field:ident, $slot:ty, $default:expr) => {
        /// The setting, or else its default.
        pub fn $field(&self) -> <$slot as $crate::declaration::Slot>::Value {
            self.$field.unwrap_or($default)
        }
    };
}
pub(crate) use settings;

/// What a setting of one RBM applies to in a stack.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// Every layer, or any one.
    Layer,
    /// The lowest layer, unless it is given for another.
    Lowest,
    /// The data's columns, which only the lowest layer sees.
    Columns,
    /// The whole run: no layer can have it to itself.
    Run,
    /// Nothing: it is for an RBM that is trained alone.
    Alone,
}

/// A setting's name, and whether it has been given.
#[derive(Clone, Copy)]
pub struct Entry {
    pub(crate) name: &'static str,
    pub(crate) is_given: bool,
}

/// A field of a group of settings.
pub trait Slot {
    /// What it is set to.
    type Value;

    /// Replaces what it holds.
    fn set(&mut self, value: Self::Value);

    /// Takes over whatever `upper` gives.
    fn lay(&mut self, upper: Self);

    /// The settings that it holds, if the field has this `name`.
    fn entries(&self, name: &'static str) -> Vec<Entry>;
}

/// What [`settings!`] declares.
pub(crate) trait Group: Slot + Clone + Default {
    /// Only the settings whose scope `is_kept`.
    fn within(self, is_kept: impl Fn(Scope) -> bool) -> Self;

    fn names_in(scope: Scope) -> Vec<&'static str>;

    fn first_given_in(&self, scope: Scope) -> Option<&'static str> {
        let entries = self.clone().within(|own| own == scope).entries("");
        entries
            .iter()
            .find(|entry| entry.is_given)
            .map(|entry| entry.name)
    }

    /// Whether a config file may have this `key`.
    fn has_key(key: &str) -> bool {
        let entries = Self::default().entries("");
        entries
            .iter()
            .any(|entry| entry.name.replace('_', "-") == key)
    }
}

impl<T> Slot for Option<T> {
    type Value = T;

    fn set(&mut self, value: T) {
        *self = Some(value);
    }

    fn lay(&mut self, upper: Self) {
        *self = upper.or(self.take());
    }

    fn entries(&self, name: &'static str) -> Vec<Entry> {
        vec![Entry {
            name,
            is_given: self.is_some(),
        }]
    }
}

/// An item of a list such as `NAME=VALUE`.
pub trait Named {
    /// What it is about. A later item of the same name replaces it.
    fn name(&self) -> &str;
}

impl<T: Named> Slot for Vec<T> {
    type Value = Self;

    fn set(&mut self, value: Self) {
        *self = value;
    }

    fn lay(&mut self, upper: Self) {
        for item in upper {
            // An item keeps its place, since the order of a sum shows in its last bit.
            match self.iter_mut().find(|own| own.name() == item.name()) {
                Some(own) => *own = item,
                None => self.push(item),
            }
        }
    }

    fn entries(&self, name: &'static str) -> Vec<Entry> {
        vec![Entry {
            name,
            is_given: !self.is_empty(),
        }]
    }
}

/// What a `with_` method takes for a `T`. Unlike `Into`, it gives a bare number its type.
pub trait IntoValue<T> {
    /// Converts it.
    fn into_value(self) -> T;
}

impl<T> IntoValue<T> for T {
    fn into_value(self) -> T {
        self
    }
}

impl IntoValue<String> for &str {
    fn into_value(self) -> String {
        self.to_owned()
    }
}

impl<T: AsRef<std::path::Path> + ?Sized> IntoValue<PathBuf> for &T {
    fn into_value(self) -> PathBuf {
        self.as_ref().to_owned()
    }
}

impl<T: IntoValue<U>, U, const N: usize> IntoValue<Vec<U>> for [T; N] {
    fn into_value(self) -> Vec<U> {
        self.into_iter().map(T::into_value).collect()
    }
}
