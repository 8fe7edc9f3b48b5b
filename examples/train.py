# Trains on what `coppice export` wrote: python train.py data/react.train.jsonl tuned 300
# On a GPU, drop use_cpu and bf16. max_length=None keeps the end of each chat, which is its answer.
# Checked with TRL 1.20 and Transformers 5.27, at a max_length of 2048.
import sys

from datasets import load_dataset
from trl import SFTConfig, SFTTrainer

data, folder, steps = sys.argv[1], sys.argv[2], int(sys.argv[3])
trainer = SFTTrainer(
    model="HuggingFaceTB/SmolLM2-135M-Instruct",
    train_dataset=load_dataset("json", data_files=data, split="train"),
    args=SFTConfig(
        output_dir=folder,
        max_steps=steps,
        per_device_train_batch_size=1,
        max_length=None,
        logging_steps=1,
        save_strategy="no",
        use_cpu=True,
        bf16=False,
    ),
)
trainer.train()
trainer.save_model(folder)
