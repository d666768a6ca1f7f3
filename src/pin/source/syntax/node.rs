//! tree-sitter's nodes, together with the text that they were parsed from.

use std::rc::Rc;

use crate::pin::source::expr::Variable;
use crate::pin::source::span::{SourceFile, Span};

/// Attribute macros, which the grammar cannot tell from types. Each is the start of a word.
const ATTRIBUTES: [&str; 8] = [
    "USED_IF_",
    "STG_UNUSED",
    "STG_WARN_",
    "STG_NO",
    "ATTR_",
    "FALLTHROUGH",
    "INLINE_HEADER",
    "STATIC_INLINE",
];

/// A file, or the body of a macro.
pub(crate) struct Parsed {
    tree: tree_sitter::Tree,
    text: String,
    /// The whole file, or the macro's definition.
    span: Span,
    is_macro: bool,
}

impl Parsed {
    pub(crate) fn file(file: &Rc<SourceFile>) -> Parsed {
        let whole = Span::new(file, 0..file.text.len());
        Parsed::new(file.text.clone(), whole, false)
    }

    /// Parses the body of the macro that is defined at `span` as the body of a function.
    pub(crate) fn macro_body(code: &str, span: Span) -> Parsed {
        let code = code.replace("\\\n", "\n");
        Parsed::new(format!("void macro(void) {{ {code}\n; }}"), span, true)
    }

    fn new(text: String, span: Span, is_macro: bool) -> Parsed {
        // Blanking the attributes out keeps every offset as it is in `text`.
        let mut bytes = text.clone().into_bytes();
        for word in bytes.split_mut(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_') {
            if ATTRIBUTES.iter().any(|a| word.starts_with(a.as_bytes())) {
                word.fill(b' ');
            }
        }
        let (mut parser, c) = (tree_sitter::Parser::new(), tree_sitter_c::LANGUAGE.into());
        parser.set_language(&c).expect("the versions match");
        Parsed {
            tree: parser.parse(&bytes, None).expect("there is no time limit"),
            text,
            span,
            is_macro,
        }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        let raw = self.tree.root_node();
        Node { raw, parsed: self }
    }

    /// The block that [`Parsed::macro_body`] put the code in.
    pub(crate) fn body(&self) -> Option<Node<'_>> {
        self.root().children().first()?.field("body")
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(super) raw: tree_sitter::Node<'a>,
    parsed: &'a Parsed,
}

impl<'a> Node<'a> {
    pub(crate) fn kind(self) -> &'static str {
        self.raw.kind()
    }

    pub(crate) fn text(self) -> &'a str {
        let range = self.raw.byte_range();
        self.parsed.text.get(range).unwrap_or_default()
    }

    /// Where this is. Everything in a macro is put down to its whole definition.
    pub(crate) fn span(self) -> Span {
        match self.parsed.is_macro {
            true => self.parsed.span.clone(),
            false => Span::new(&self.parsed.span.file, self.raw.byte_range()),
        }
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        let raw = self.raw.child_by_field_name(name)?;
        Some(Node { raw, ..self })
    }

    pub(crate) fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Node::text)
    }

    /// The children in a field that may be repeated, as `declarator` is in `int a, b;`.
    pub(crate) fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.raw.walk();
        let all = self.raw.children_by_field_name(name, &mut cursor);
        all.map(|raw| Node { raw, ..self }).collect()
    }

    /// The children, without punctuation and comments.
    pub(crate) fn children(self) -> Vec<Self> {
        let mut cursor = self.raw.walk();
        let named = self.raw.named_children(&mut cursor);
        let code = named.filter(|child| child.kind() != "comment");
        code.map(|raw| Node { raw, ..self }).collect()
    }

    /// Visits this node and those inside it in order, but for the code under `#if 0` or `if (0)`.
    /// `visit` returns whether to go into the node's children.
    pub(crate) fn walk(self, mut visit: impl FnMut(Self) -> bool) {
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            if matches!(node.kind(), "preproc_if" | "if_statement")
                && matches!(node.field_text("condition"), "0" | "(0)" | "(false)")
            {
                pending.extend(node.field("alternative"));
            } else if visit(node) {
                pending.extend(node.children().into_iter().rev());
            }
        }
    }

    /// This node and the declarators inside it. For `char *name[4]`, the last is `name`.
    fn declarators(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.field("declarator"))
    }

    /// What a declaration, a parameter or a function definition declares.
    pub(crate) fn declared(self) -> Variable {
        let points = |node: Self| matches!(node.kind(), "pointer_declarator" | "array_declarator");
        Variable {
            name: self.declarators().last().map_or("", Node::text).to_owned(),
            c_type: self.field_text("type").to_owned(),
            is_pointer: self.declarators().any(points),
        }
    }

    /// The named parameters of a function or a macro.
    pub(crate) fn parameters(self) -> Vec<Variable> {
        let list = self.declarators().find_map(|node| node.field("parameters"));
        let has_name = |p: &Self| p.kind() == "identifier" || p.field("declarator").is_some();
        let all = list.into_iter().flat_map(Node::children);
        all.filter(has_name).map(Node::declared).collect()
    }
}
