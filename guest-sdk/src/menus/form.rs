//! Forms: their fields, and what a player has filled in.

use std::ops::RangeInclusive;

use anyhow::bail;

use super::{Answer, Menu, wit};
use crate::Result;
use crate::bindings::server::exports::roost::ext::menu_events::Entry;
use crate::texts::Text;

/// One field of a [form](Menu::form). Its name is one word, which a text client types.
#[derive(Clone, Debug)]
pub struct Field(wit::Field);

/// A submitted form. Each getter fails if the form has no field of that name and kind.
#[derive(Clone, Debug)]
pub struct Filled(Vec<(String, Entry)>);

impl Field {
    fn new(name: &str, label: Text, input: wit::Input) -> Self {
        Self(wit::Field { name: name.to_owned(), label: label.0, input })
    }

    fn in_range(
        name: &str,
        label: Text,
        range: RangeInclusive<f64>,
        initial: f64,
        whole: bool,
    ) -> Self {
        let (min, max) = range.into_inner();
        Self::new(name, label, wit::Input::Number(wit::NumberInput { initial, min, max, whole }))
    }

    /// One line of up to 256 characters.
    pub fn text(name: &str, label: impl Into<Text>, initial: &str) -> Self {
        Self::new(name, label.into(), wit::Input::Text(initial.to_owned()))
    }

    /// Any number in a range.
    pub fn number(
        name: &str,
        label: impl Into<Text>,
        range: RangeInclusive<f64>,
        initial: f64,
    ) -> Self {
        Self::in_range(name, label.into(), range, initial, false)
    }

    /// A whole number in a range.
    pub fn whole(
        name: &str,
        label: impl Into<Text>,
        range: RangeInclusive<i64>,
        initial: i64,
    ) -> Self {
        Self::in_range(
            name,
            label.into(),
            *range.start() as f64..=*range.end() as f64,
            initial as f64,
            true,
        )
    }

    /// Yes or no.
    pub fn toggle(name: &str, label: impl Into<Text>, initial: bool) -> Self {
        Self::new(name, label.into(), wit::Input::Toggle(initial))
    }

    /// One of some options, and at first the first.
    pub fn choice(
        name: &str,
        label: impl Into<Text>,
        options: impl IntoIterator<Item: Into<Text>>,
    ) -> Self {
        Self::new(
            name,
            label.into(),
            wit::Input::Choice(options.into_iter().map(|it| it.into().0).collect()),
        )
    }
}

impl Menu<Filled> {
    /// Up to 16 fields.
    pub fn form(title: impl Into<Text>, fields: impl IntoIterator<Item = Field>) -> Self {
        let (names, fields): (Vec<_>, _) =
            fields.into_iter().map(|it| (it.0.name.clone(), it.0)).unzip();
        Self::new(title.into(), wit::Body::Form(fields), |answer| match answer {
            Answer::Submitted(entries) => Some(Filled(names.into_iter().zip(entries).collect())),
            _ => None,
        })
    }
}

impl Filled {
    fn get<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Entry) -> Option<T>) -> Result<T> {
        match self.0.iter().find(|(it, _)| it == name).and_then(|(_, entry)| read(entry)) {
            Some(value) => Ok(value),
            None => bail!("the form has no field `{name}` of that kind"),
        }
    }

    /// Of a [`Field::text`].
    pub fn text(&self, name: &str) -> Result<&str> {
        self.get(name, |it| if let Entry::Text(text) = it { Some(&**text) } else { None })
    }

    /// Of a [`Field::number`].
    pub fn number(&self, name: &str) -> Result<f64> {
        self.get(name, |it| if let Entry::Number(number) = it { Some(*number) } else { None })
    }

    /// Of a [`Field::whole`].
    pub fn whole(&self, name: &str) -> Result<i64> {
        self.number(name).map(|number| number as i64)
    }

    /// Of a [`Field::toggle`].
    pub fn toggle(&self, name: &str) -> Result<bool> {
        self.get(name, |it| if let Entry::Toggle(on) = it { Some(*on) } else { None })
    }

    /// The place, from 0, of the option of a [`Field::choice`].
    pub fn choice(&self, name: &str) -> Result<usize> {
        self.get(
            name,
            |it| if let Entry::Choice(place) = it { Some(*place as usize) } else { None },
        )
    }
}
