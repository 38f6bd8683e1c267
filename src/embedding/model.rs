//! One sentence in, one vector out.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow};
use rten::{RunOptions, ThreadPool, Value};
use tokenizers::{EncodeOptions, Override, Tokenizer};

use super::files::{TOKENIZER, WEIGHTS};
use crate::domain::Vector;

pub struct Model {
    network: rten::Model,
    tokenizer: Tokenizer,
    /// A sentence is too small to share out: more threads cost more CPU and save little time.
    thread: Arc<ThreadPool>,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self> {
        let lacking = |file| format!("{} has no usable {file}; see fetch-model", folder.display());
        let model = Self {
            tokenizer: tokenizers::from_file(folder.join(TOKENIZER.path))
                .map_err(|error| anyhow!("{error}"))
                .with_context(|| lacking(TOKENIZER.path))?,
            network: rten::Model::load_file(folder.join(WEIGHTS.path))
                .with_context(|| lacking(WEIGHTS.path))?,
            thread: Arc::new(ThreadPool::with_num_threads(1)),
        };
        model.embed("ollie").with_context(|| lacking(WEIGHTS.path))?;
        Ok(model)
    }

    /// The mean of the tokens' states, as sentence-transformers pools this model.
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        let encoded = self.tokenizer.encode(text, &options).wait().map_err(|it| anyhow!("{it}"))?;
        let ids = encoded.first().context("no tokens")?.ids();
        let input = |name, values: Vec<i32>| -> Result<_> {
            Ok((self.network.node_id(name)?, Value::from_shape([1, ids.len()], values)?.into()))
        };
        let inputs = vec![
            input("input_ids", ids.iter().map(|&id| id.cast_signed()).collect())?,
            input("attention_mask", vec![1; ids.len()])?,
            input("token_type_ids", vec![0; ids.len()])?,
        ];
        let output = self.network.node_id("last_hidden_state")?;
        let options = RunOptions::default().with_thread_pool(Some(self.thread.clone()));
        let [states] = self.network.run_n(inputs, [output], Some(options))?;
        let ([_, _, width], states) = states.into_shape_vec::<f32, 3>()?;
        let mut sum = vec![0.0; width];
        for token in states.chunks(width) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        Ok(Vector::quantize(&sum))
    }
}
