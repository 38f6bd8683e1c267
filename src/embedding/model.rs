//! Runs the sentence model: one text in, one vector out.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, anyhow};
use rten::{RunOptions, ThreadPool, Value};
use tokenizers::{EncodeOptions, Override, Tokenizer};

use super::files::{TOKENIZER, WEIGHTS};
use crate::domain::Vector;

pub struct SentenceModel {
    network: rten::Model,
    tokenizer: Tokenizer,
    /// A sentence is too small to share out: more threads cost more CPU and save little time.
    single_thread: Arc<ThreadPool>,
}

impl SentenceModel {
    /// Refuses a folder whose files are not exactly the pinned ones.
    pub fn load(folder: &Path) -> Result<Self> {
        for file in [TOKENIZER, WEIGHTS] {
            file.verify(&folder.join(file.path)).with_context(|| {
                format!("{} has no usable {}; see fetch-model", folder.display(), file.path)
            })?;
        }
        let tokenizer = tokenizers::from_file(folder.join(TOKENIZER.path));
        Ok(Self {
            tokenizer: tokenizer.map_err(|error| anyhow!("{error}"))?,
            network: rten::Model::load_file(folder.join(WEIGHTS.path))?,
            single_thread: Arc::new(ThreadPool::with_num_threads(1)),
        })
    }

    /// The mean of the tokens' states, which is how sentence-transformers pools this model.
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let token_ids = self.token_ids(text)?;
        let token_count = token_ids.len();
        let mut inputs = Vec::new();
        for (name, values) in [
            ("input_ids", token_ids),
            ("attention_mask", vec![1; token_count]),
            ("token_type_ids", vec![0; token_count]),
        ] {
            let tensor = Value::from_shape([1, token_count], values)?;
            inputs.push((self.network.node_id(name)?, tensor.into()));
        }

        let output = self.network.node_id("last_hidden_state")?;
        let options = RunOptions::default().with_thread_pool(Some(self.single_thread.clone()));
        let [states] = self.network.run_n(inputs, [output], Some(options))?;
        let ([_, _, dimensions], states) = states.into_shape_vec::<f32, 3>()?;

        // A vector keeps only its direction, so the sum serves as the mean.
        let mut sums = vec![0.0; dimensions];
        for token_state in states.chunks(dimensions) {
            for (sum, value) in sums.iter_mut().zip(token_state) {
                *sum += value;
            }
        }
        Ok(Vector::quantize(&sums))
    }

    fn token_ids(&self, text: &str) -> Result<Vec<i32>> {
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        let encodings = self.tokenizer.encode(text, &options).wait();
        let encodings = encodings.map_err(|error| anyhow!("{error}"))?;
        let ids = encodings.first().context("the text has no tokens")?.ids();
        Ok(ids.iter().map(|id| id.cast_signed()).collect())
    }
}
