"""`python -m tests.upgrade.make_home OUT.zip` writes a small home of invented data in today's formats."""

import os
import sys
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

from medprobe.cli.app import build_app
from medprobe.models.saved import model_entry, save_model
from medprobe.reviews.store import Rating, save_draft
from medprobe.runs import store
from tests.support.chat_server import ChatServer
from tests.support.scripted_world import MODEL, script
from tests.support.vocabulary_files import obo

_RATING_COLUMNS = "condition,model,reviewer,accuracy,comprehensiveness\n"
FILES = {
    "corpus.jsonl": '{"pmid": "1", "year": 2016, "title": "Invented", "abstract": "Smoking and asthma."}\n',
    "edges.csv": "cause,effect\nsmoking,asthma\nasthma,cough\n",
    "symp.obo": obo("id: SYMP:9000001\nname: invented itch"),
    "claims.csv": "disease,disease_id,drug\nasthma,DOID:9351,aspirin\n",
    "ratings.csv": _RATING_COLUMNS + "Asthma,some model,R1,3.5,2\n",
    "later.csv": _RATING_COLUMNS + "Asthma,some model,R2,2,1\nAsthma,some model,R3,1,1\n",
    "facts.csv": "subject,relation,object\nsmoking,causes,asthma\n",
    "answer.md": "Gout is common, and painful. In many people, gout causes obesity.\n",
    "key.csv": "subject,relation,object,label\nsmoking,causes,asthma,true\nasthma,causes,smoking,reversed\n",
    "study.toml": f'name = "Small"\nmodels = ["{MODEL}"]\nconcepts = ["Asthma"]\nsize = "quick"\n',
}
COMMANDS = [
    "corpus add few corpus.jsonl",
    "corpus use few",
    "reference add tiny edges.csv",
    "reference default tiny",
    "reference map wheeze cough",
    "vocabulary add symp symp.obo",
    "vocabulary correct zzqx DOID:2841",
    "knowledge add ours facts.csv",
    "study study.toml --yes --no-pilot",
    "verify claims.csv",
    "verify claims.csv --literature none",
    "verify answer.md",
    f"exam --model {MODEL} --key key.csv",
    "reviews import ratings.csv",
    "reviews import later.csv",
    "reviews withdraw --reviewer R3",
]


def main(target: Path) -> None:
    names = script(lambda direction, concept: ["Smoking"] if direction == "causes" else ["Cough"])
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ChatServer(names) as server:
        home = Path(folder, "home")
        os.environ.update(server.env, MEDPROBE_HOME=str(home))
        for name, text in FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        for command in COMMANDS:
            build_app()(command.split(), standalone_mode=False)
        save_model(model_entry("ollama", "some-model"))
        save_draft(Rating("R4", "", "", 3, None, store.list_runs(recorded=False)[-1].id, "Unsaved"))
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(home.rglob("*")):
                if path.is_file() and path.suffix != ".lock":
                    archive.write(path, path.relative_to(home))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
