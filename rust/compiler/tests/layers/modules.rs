//! Reads crates into modules: what each defines, imports and mentions.

use proc_macro2::{Spacing, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// The text of each file, by its path from `rust/`.
pub type Sources = BTreeMap<String, String>;
/// The crate's name, and then those of the modules down to this one.
pub type Path = Vec<String>;

pub enum Binding {
    Item,
    Module,
    Import(Path),
}

#[derive(Default)]
pub struct Module {
    pub file: String,
    /// Each with whether it is seen outside the module. A function and a module may share a name.
    pub names: Vec<(String, Binding, bool)>,
    pub globs: Vec<(Path, bool)>,
    /// The paths in its code and its `use` lines, but for what it passes on from its own children.
    pub mentions: BTreeSet<Path>,
}

pub fn read(sources: &Sources) -> BTreeMap<Path, Module> {
    let mut modules = BTreeMap::new();
    for name in sources.keys().filter_map(|file| file.strip_suffix("/src/lib.rs")) {
        read_file(sources, vec![name.into()], format!("{name}/src/lib.rs"), &mut modules);
    }
    modules
}

fn read_file(sources: &Sources, path: Path, file: String, modules: &mut BTreeMap<Path, Module>) {
    let text = sources.get(&file).unwrap_or_else(|| panic!("there is no {file}"));
    let items = syn::parse_file(text).unwrap_or_else(|error| panic!("{file}: {error}")).items;
    read_items(sources, path, file, &items, modules);
}

fn read_items(sources: &Sources, path: Path, file: String, items: &[Item], modules: &mut BTreeMap<Path, Module>) {
    let mut reader = Reader { module: Module { file: file.clone(), ..Module::default() }, ..Reader::default() };
    for child in items.iter().filter_map(|item| if let Item::Mod(child) = item { Some(child) } else { None }) {
        reader.define(&child.ident, Binding::Module, &child.vis);
        let inner = [path.clone(), vec![child.ident.to_string()]].concat();
        let stem = format!("{}/src/{}", inner[0], inner[1..].join("/"));
        match &child.content {
            Some((_, items)) => read_items(sources, inner, file.clone(), items, modules),
            None if sources.contains_key(&format!("{stem}.rs")) => read_file(sources, inner, stem + ".rs", modules),
            None => read_file(sources, inner, stem + "/mod.rs", modules),
        }
    }
    items.iter().for_each(|item| reader.item(item));
    modules.insert(path, reader.module);
}

#[derive(Default)]
struct Reader {
    module: Module,
    /// The variables of the function being read, which hide items of the same name.
    variables: BTreeSet<String>,
}

fn is_public(visibility: &Visibility) -> bool {
    !matches!(visibility, Visibility::Inherited)
}

impl Reader {
    fn define(&mut self, name: &impl ToString, binding: Binding, visibility: &Visibility) {
        self.module.names.push((name.to_string(), binding, is_public(visibility)));
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Mod(_) => return,
            Item::Const(syn::ItemConst { ident, vis, .. })
            | Item::Enum(syn::ItemEnum { ident, vis, .. })
            | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, vis, .. })
            | Item::Static(syn::ItemStatic { ident, vis, .. })
            | Item::Struct(syn::ItemStruct { ident, vis, .. })
            | Item::Trait(syn::ItemTrait { ident, vis, .. })
            | Item::Type(syn::ItemType { ident, vis, .. })
            | Item::Union(syn::ItemUnion { ident, vis, .. }) => self.define(ident, Binding::Item, vis),
            Item::ForeignMod(block) => block.items.iter().for_each(|item| match item {
                syn::ForeignItem::Fn(it) => self.define(&it.sig.ident, Binding::Item, &it.vis),
                syn::ForeignItem::Static(it) => self.define(&it.ident, Binding::Item, &it.vis),
                _ => {}
            }),
            Item::Macro(it) => {
                let names = it.ident.iter().map(ToString::to_string).chain(defined_by(it.mac.tokens.clone(), true));
                self.module.names.extend(names.map(|name| (name, Binding::Item, true)));
            }
            _ => {}
        }
        self.visit_item(item);
    }

    fn import(&mut self, mut path: Path, tree: &UseTree, visibility: &Visibility) {
        let (last, name) = match tree {
            UseTree::Group(it) => return it.items.iter().for_each(|tree| self.import(path.clone(), tree, visibility)),
            UseTree::Path(it) => return self.import([path, vec![it.ident.to_string()]].concat(), &it.tree, visibility),
            UseTree::Glob(_) => (None, None),
            UseTree::Name(it) if it.ident == "self" => (None, path.last().cloned()),
            UseTree::Name(it) => (Some(&it.ident), Some(it.ident.to_string())),
            UseTree::Rename(it) => (Some(&it.ident).filter(|&it| it != "self"), Some(it.rename.to_string())),
        };
        path.extend(last.map(ToString::to_string));
        let first = path.iter().find(|&name| name != "self");
        let is_child = |(name, binding, _): &(_, _, _)| Some(name) == first && matches!(binding, Binding::Module);
        if !(is_public(visibility) && self.module.names.iter().any(is_child)) {
            self.module.mentions.insert(path.clone());
        }
        match name {
            Some(name) => self.define(&name, Binding::Import(path), visibility),
            None => self.module.globs.push((path, is_public(visibility))),
        }
    }

    fn mention(&mut self, path: Path) {
        if !matches!(&path[..], [only] if only == "self" || self.variables.contains(only)) {
            self.module.mentions.insert(path);
        }
    }

    /// A macro's arguments have no grammar, so each run of names that is no field or method counts as a path.
    fn tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is = |at: usize, sign| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == sign);
        let is_joint =
            |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.spacing() == Spacing::Joint);
        let mut path = Path::new();
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.tokens(group.stream()),
                TokenTree::Ident(name) => path.push(name.to_string()),
                _ => {}
            }
            let continues =
                is(at + 1, ':') && is_joint(at + 1) && matches!(tokens.get(at + 3), Some(TokenTree::Ident(_)));
            if matches!(token, TokenTree::Ident(_)) && !continues {
                let (path, before) = (std::mem::take(&mut path), at.wrapping_sub(1));
                let is_member = is(before, '.') && !is(before.wrapping_sub(1), '.');
                let is_label = is(at + 1, ':') && !is_joint(at + 1);
                if !is_member && !is_label {
                    self.mention(path);
                }
            }
        }
    }
}

/// The types that a macro among the items declares, or is called to declare, as in `index_type!(Var, "v")`.
fn defined_by(tokens: TokenStream, is_outermost: bool) -> Vec<String> {
    let (mut names, mut declares) = (Vec::new(), is_outermost);
    for token in tokens {
        match token {
            TokenTree::Group(group) => names.extend(defined_by(group.stream(), false)),
            TokenTree::Ident(word) => {
                let word = word.to_string();
                names.extend((declares && word.starts_with(char::is_uppercase)).then(|| word.clone()));
                declares = ["enum", "static", "struct"].contains(&&*word);
            }
            _ => {}
        }
    }
    names
}

impl<'a> Visit<'a> for Reader {
    fn visit_item_use(&mut self, it: &'a syn::ItemUse) {
        self.import(Path::new(), &it.tree, &it.vis);
    }

    fn visit_visibility(&mut self, _: &'a Visibility) {}

    fn visit_signature(&mut self, it: &'a syn::Signature) {
        self.variables.clear();
        visit::visit_signature(self, it);
    }

    fn visit_pat_ident(&mut self, it: &'a syn::PatIdent) {
        // A pattern of one name may also be a constant.
        match it.ident.to_string() {
            name if name.starts_with(char::is_uppercase) => self.mention(vec![name]),
            name => drop(self.variables.insert(name)),
        }
        visit::visit_pat_ident(self, it);
    }

    fn visit_path(&mut self, it: &'a syn::Path) {
        self.mention(it.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, it);
    }

    fn visit_macro(&mut self, it: &'a syn::Macro) {
        self.tokens(it.tokens.clone());
        visit::visit_macro(self, it);
    }
}
