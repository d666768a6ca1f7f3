//! A log's header: the tags that it uses and their sizes.

use crate::codec::dialect::VARIABLE;

/// What every log starts with.
pub(crate) const MAGIC: &[u8; 8] = b"hdrbhetb";
pub(crate) const DECLARATION_BEGIN: &[u8; 4] = b"etb\0";
pub(crate) const DECLARATION_END: &[u8; 4] = b"ete\0";
pub(crate) const HEADER_END: &[u8; 12] = b"hetehdredatb";

/// The header of a log. The sizes in it choose the layout of each event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The kinds of event that may follow, in file order.
    pub declarations: Vec<Declaration>,
}

/// A header's entry for one kind of event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The number that events of this kind start with.
    pub tag: u16,
    /// The size of their payload, or `None` if each carries its own length.
    pub size: Option<u16>,
    /// A few words for people. Releases reword them.
    pub description: Vec<u8>,
    /// Bytes for future use. GHC writes none, and Mercury a few.
    pub extension: Vec<u8>,
}

impl Header {
    /// Makes a header of these declarations.
    pub fn new(declarations: Vec<Declaration>) -> Self {
        Header { declarations }
    }

    /// The header's bytes, or `None` if a description or extension is too long for its length.
    pub(crate) fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut out = Vec::with_capacity(self.len());
        out.extend(MAGIC);
        for declaration in &self.declarations {
            out.extend(DECLARATION_BEGIN);
            out.extend(&declaration.tag.to_be_bytes());
            out.extend(&declaration.written_size().to_be_bytes());
            for bytes in [&declaration.description, &declaration.extension] {
                out.extend(&u32::try_from(bytes.len()).ok()?.to_be_bytes());
                out.extend(bytes);
            }
            out.extend(DECLARATION_END);
        }
        out.extend(HEADER_END);
        Some(out)
    }

    /// The number of bytes that the header takes in a log.
    pub(crate) fn len(&self) -> usize {
        let declarations: usize = self.declarations.iter().map(Declaration::len).sum();
        MAGIC.len() + declarations + HEADER_END.len()
    }
}

#[cfg(any(test, feature = "cli"))]
impl Header {
    /// Each tag with its size as it stands in the header, which is what identifies a writer.
    pub(crate) fn sizes(&self) -> Vec<(u16, u16)> {
        let size = |declaration: &Declaration| (declaration.tag, declaration.written_size());
        self.declarations.iter().map(size).collect()
    }

    /// Each declaration with its offset from the start of the header.
    pub(crate) fn located(&self) -> impl Iterator<Item = (usize, &Declaration)> {
        let mut end = MAGIC.len();
        self.declarations.iter().map(move |declaration| {
            end += declaration.len();
            (end - declaration.len(), declaration)
        })
    }
}

impl Declaration {
    /// Declares `tag`, with no extension.
    pub fn new(tag: u16, size: Option<u16>, description: impl Into<Vec<u8>>) -> Self {
        Declaration {
            tag,
            size,
            description: description.into(),
            extension: Vec::new(),
        }
    }

    /// The size as it stands in the header.
    pub(crate) fn written_size(&self) -> u16 {
        self.size.unwrap_or(VARIABLE)
    }

    fn len(&self) -> usize {
        // Two markers, the tag, the size and two lengths.
        20 + self.description.len() + self.extension.len()
    }
}
