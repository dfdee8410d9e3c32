//! A classifier, from the JSON that XGBoost saves.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

/// Each level doubles the work.
const MAX_DEPTH: u32 = 8;

/// Each feature is a ciphertext of the query.
pub const MAX_FEATURES: usize = 1 << 14;

pub const MAX_CLASSES: usize = 1 << 10;

pub struct Model {
    pub features: usize,
    /// Empty if the model was trained without names.
    pub names: Vec<String>,
    /// Where each score starts. Two classes may share one score, which is positive for class 1.
    pub base: Vec<f32>,
    /// Each tree, after the score that it adds to.
    pub trees: Vec<(usize, Node)>,
}

pub enum Node {
    Leaf(f32),
    /// A value below the threshold goes to child 0, and a missing one to child `default`.
    Split {
        feature: usize,
        threshold: f32,
        default: usize,
        children: Box<[Node; 2]>,
    },
}

/// A tree as XGBoost stores it: an entry for each node.
#[derive(Deserialize)]
struct Arrays {
    left_children: Vec<i64>,
    right_children: Vec<i64>,
    split_indices: Vec<usize>,
    /// A leaf has its value here.
    split_conditions: Vec<f32>,
    /// Numbers, or booleans from older versions.
    default_left: Vec<Value>,
    #[serde(default)]
    split_type: Vec<u8>,
}

impl Model {
    pub fn parse(text: &str) -> Result<Self> {
        const SAVE: &str = "call `save_model` with a name that ends in .json";
        let json: Value =
            serde_json::from_str(text).with_context(|| format!("this is not JSON ({SAVE})"))?;
        let field = |path: &str| {
            let value = json.pointer(&format!("/learner/{path}"));
            value.with_context(|| {
                format!("this is no saved XGBoost model, for it has no learner/{path}: {SAVE}")
            })
        };
        let word = |path| field(path)?.as_str().with_context(|| format!("{path} must be a string"));
        let count =
            |path| word(path)?.parse::<usize>().with_context(|| format!("{path} must be a count"));

        let (booster, objective) = (word("gradient_booster/name")?, word("objective/name")?);
        ensure!(booster == "gbtree", "the booster is {booster}, and only gbtree is supported");
        let scores = match objective {
            "binary:logistic" | "binary:hinge" => 1,
            "multi:softprob" | "multi:softmax" => count("learner_model_param/num_class")?,
            _ => bail!(
                "the objective is {objective}: use binary:logistic, binary:hinge, multi:softprob or multi:softmax"
            ),
        };
        let features = count("learner_model_param/num_feature")?;
        ensure!(
            (1..=MAX_FEATURES).contains(&features) && (1..=MAX_CLASSES).contains(&scores),
            "the model has {features} features and {scores} scores: the limits are 1 to {MAX_FEATURES} and 1 to {MAX_CLASSES}"
        );
        let targets = count("learner_model_param/num_target").unwrap_or(1);
        ensure!(targets == 1, "the model has {targets} targets: train one model for each");
        let names = field("feature_names")
            .map_or(Ok(Vec::new()), Vec::deserialize)
            .context("feature_names")?;
        ensure!(
            [0, features].contains(&names.len()),
            "the model names {} of its {features} features",
            names.len()
        );
        let base = base_scores(word("learner_model_param/base_score")?, objective, scores)?;

        let owners = Vec::<usize>::deserialize(field("gradient_booster/model/tree_info")?)
            .context("tree_info")?;
        let stored =
            field("gradient_booster/model/trees")?.as_array().context("trees must be a list")?;
        ensure!(
            owners.len() == stored.len() && owners.iter().all(|&owner| owner < scores),
            "the model is damaged, for tree_info does not give each tree a class"
        );
        let tree =
            |(index, tree)| Node::parse(tree, features).with_context(|| format!("tree {index}"));
        let nodes = stored.iter().enumerate().map(tree).collect::<Result<Vec<_>>>()?;
        let mut trees = Vec::from_iter(owners.into_iter().zip(nodes));

        if let Ok(best) = count("attributes/best_iteration") {
            let rounds = best.saturating_add(1);
            let parallel = count("gradient_booster/model/gbtree_model_param/num_parallel_tree");
            let kept = rounds.saturating_mul(scores).saturating_mul(parallel.unwrap_or(1));
            if kept < trees.len() {
                eprintln!(
                    "note: training stopped early, so only {rounds} rounds count, as in XGBClassifier"
                );
                trees.truncate(kept);
            }
        }
        Ok(Self { features, names, base, trees })
    }

    /// That of the deepest tree, and at least 1.
    pub fn depth(&self) -> u32 {
        self.trees.iter().map(|(_, tree)| tree.depth()).fold(1, u32::max)
    }

    /// The trees of one score.
    pub fn trees_of(&self, score: usize) -> impl Iterator<Item = &Node> {
        self.trees.iter().filter(move |(owner, _)| *owner == score).map(|(_, tree)| tree)
    }

    /// XGBoost's margins, in the clear.
    pub fn scores(&self, value: impl Fn(usize) -> Option<f32>) -> Vec<f32> {
        let mut scores = self.base.clone();
        self.trees.iter().for_each(|(owner, tree)| scores[*owner] += tree.leaf(&value));
        scores
    }
}

/// One number, or a list in brackets. The logistic objective stores a probability.
fn base_scores(text: &str, objective: &str, scores: usize) -> Result<Vec<f32>> {
    let margin =
        |base: f32| if objective == "binary:logistic" { -(1.0 / base - 1.0).ln() } else { base };
    let numbers =
        text.trim_matches(['[', ']']).split(',').map(|number| number.trim().parse().map(margin));
    let bases = numbers.collect::<Result<Vec<_>, _>>().unwrap_or_default();
    ensure!(
        [1, scores].contains(&bases.len()) && bases.iter().all(|base| base.is_finite()),
        "the model is damaged, for its base_score is {text:?}"
    );
    Ok(bases.into_iter().cycle().take(scores).collect())
}

impl Node {
    fn parse(tree: &Value, features: usize) -> Result<Self> {
        let leaf_len = tree.pointer("/tree_param/size_leaf_vector").and_then(Value::as_str);
        ensure!(
            matches!(leaf_len, None | Some("0" | "1")),
            "its leaves are vectors: train with multi_strategy=\"one_output_per_tree\""
        );
        Arrays::deserialize(tree)?.node(0, 0, features)
    }

    fn depth(&self) -> u32 {
        match self {
            Self::Leaf(_) => 0,
            Self::Split { children, .. } => 1 + children[0].depth().max(children[1].depth()),
        }
    }

    /// The largest size of a leaf.
    pub fn peak(&self) -> f32 {
        match self {
            Self::Leaf(value) => value.abs(),
            Self::Split { children, .. } => children[0].peak().max(children[1].peak()),
        }
    }

    fn leaf(&self, value: &impl Fn(usize) -> Option<f32>) -> f32 {
        match self {
            Self::Leaf(value) => *value,
            Self::Split { feature, threshold, default, children } => children
                [value(*feature).map_or(*default, |x| usize::from(x >= *threshold))]
            .leaf(value),
        }
    }
}

impl Arrays {
    fn node(&self, index: i64, depth: u32, features: usize) -> Result<Node> {
        let at = usize::try_from(index).unwrap_or(usize::MAX);
        let (Some(&left), Some(&right), Some(&feature), Some(&number), Some(default_left)) = (
            self.left_children.get(at),
            self.right_children.get(at),
            self.split_indices.get(at),
            self.split_conditions.get(at),
            self.default_left.get(at),
        ) else {
            bail!("it is damaged, for it has no node {index}");
        };
        if left == -1 {
            ensure!(number.is_finite(), "it is damaged, for leaf {index} is {number}");
            return Ok(Node::Leaf(number));
        }
        ensure!(
            depth < MAX_DEPTH,
            "it is deeper than {MAX_DEPTH}: train with max_depth={MAX_DEPTH} or less"
        );
        ensure!(
            feature < features,
            "it is damaged, for node {index} tests feature {feature} of {features}"
        );
        ensure!(
            self.split_type.get(at).is_none_or(|&kind| kind == 0),
            "it has a categorical split: give the categories as integers or one-hot columns, and train again"
        );
        let children =
            [self.node(left, depth + 1, features)?, self.node(right, depth + 1, features)?];
        let default = usize::from(*default_left == 0 || *default_left == false);
        Ok(Node::Split { feature, threshold: number, default, children: children.into() })
    }
}
