//! The types that a chunk's metadata declares. Nothing in a chunk has a fixed layout, and a constant has no length, so
//! even passing over a value takes its type.

use super::cursor::{Cursor, Text};
use hashbrown::HashMap;

/// Neither the metadata's elements nor the values of real recordings are nested half as deep.
const MOST_DEPTH: usize = 16;

pub(super) struct Field {
    pub name: String,
    pub type_id: u64,
    /// It holds the key of a constant in place of a value.
    pub is_constant: bool,
    pub is_array: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Bytes(usize),
    Number,
    Text,
    Fields,
}

pub(super) struct Type {
    pub name: String,
    pub encoding: Encoding,
    pub fields: Vec<Field>,
}

#[derive(Default)]
pub(super) struct Types(pub HashMap<u64, Type>);

/// The metadata is a tree of elements, much like XML.
struct Element<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    fn read(cursor: &mut Cursor, strings: &'a [String], depth: usize) -> Option<Self> {
        let string = |cursor: &mut Cursor| {
            strings
                .get(usize::try_from(cursor.number()?).ok()?)
                .map(String::as_str)
        };
        let name = string(cursor).filter(|_| depth < MOST_DEPTH)?;
        let attributes = (0..cursor.count()?)
            .map(|_| Some((string(cursor)?, string(cursor)?)))
            .collect::<Option<_>>()?;
        let children = (0..cursor.count()?)
            .map(|_| Self::read(cursor, strings, depth + 1))
            .collect::<Option<_>>()?;
        Some(Self {
            name,
            attributes,
            children,
        })
    }

    fn attribute(&self, key: &str) -> Option<&'a str> {
        self.attributes
            .iter()
            .find(|attribute| attribute.0 == key)
            .map(|attribute| attribute.1)
    }

    fn children_named(&self, name: &'a str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// A real name is short, and a long one could be repeated until it fills the memory.
    fn stated_name(&self) -> Option<String> {
        self.attribute("name")
            .filter(|name| name.len() <= usize::from(u8::MAX))
            .map(String::from)
    }

    fn field(&self) -> Option<Field> {
        Some(Field {
            name: self.stated_name()?,
            type_id: self.attribute("class")?.parse().ok()?,
            is_constant: self.attribute("constantPool") == Some("true"),
            is_array: self.attribute("dimension") == Some("1"),
        })
    }
}

impl Types {
    /// `cursor` is in the metadata event, just after the event's type id.
    pub fn read(mut cursor: Cursor) -> Option<Self> {
        for _ in ["start", "duration", "id"] {
            cursor.number()?;
        }
        let mut strings = Vec::new();
        for _ in 0..cursor.count()? {
            let Text::Literal(text) = cursor.text()? else {
                return None;
            };
            strings.push(text);
        }
        let (root, mut types) = (Element::read(&mut cursor, &strings, 0)?, Self::default());
        for class in root
            .children_named("metadata")
            .flat_map(|metadata| metadata.children_named("class"))
        {
            let name = class.stated_name()?;
            let encoding = match &*name {
                "boolean" | "byte" => Encoding::Bytes(1),
                "float" => Encoding::Bytes(4),
                "double" => Encoding::Bytes(8),
                "char" | "short" | "int" | "long" => Encoding::Number,
                "java.lang.String" => Encoding::Text,
                _ => Encoding::Fields,
            };
            let fields = class
                .children_named("field")
                .map(Element::field)
                .collect::<Option<_>>()?;
            types.0.insert(
                class.attribute("id")?.parse().ok()?,
                Type {
                    name,
                    encoding,
                    fields,
                },
            );
        }
        Some(types)
    }

    pub fn skip_value(&self, type_id: u64, cursor: &mut Cursor, depth: usize) -> Option<()> {
        let declared = self.0.get(&type_id)?;
        match declared.encoding {
            Encoding::Bytes(count) => cursor.bytes(count).map(drop),
            Encoding::Number => cursor.number().map(drop),
            Encoding::Text => cursor.text().map(drop),
            // Refusing types without fields makes every value take a byte, which bounds the work by the file's size.
            Encoding::Fields if declared.fields.is_empty() || depth > MOST_DEPTH => None,
            Encoding::Fields => declared
                .fields
                .iter()
                .try_for_each(|field| self.skip_field(field, cursor, depth + 1)),
        }
    }

    pub fn skip_field(&self, field: &Field, cursor: &mut Cursor, depth: usize) -> Option<()> {
        for _ in 0..if field.is_array { cursor.count()? } else { 1 } {
            if field.is_constant {
                cursor.number()?;
            } else {
                self.skip_value(field.type_id, cursor, depth)?;
            }
        }
        Some(())
    }
}
