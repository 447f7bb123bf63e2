"""`python -m tests.upgrade.make_home OUT.zip` writes a small home of invented data in today's formats."""

import os
import sys
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

from medprobe.cli.app import build_app
from medprobe.models.saved import model_entry, save_model
from tests.support.chat_server import ChatServer
from tests.support.scripted_world import MODEL, script
from tests.support.vocabulary_files import obo

FILES = {
    "corpus.jsonl": '{"pmid": "1", "year": 2016, "title": "Invented", "abstract": "Smoking and asthma."}\n',
    "edges.csv": "cause,effect\nsmoking,asthma\nasthma,cough\n",
    "symp.obo": obo("id: SYMP:9000001\nname: invented itch"),
    "claims.csv": "disease,disease_id,drug\nasthma,DOID:9351,aspirin\n",
    "ratings.csv": "condition,model,reviewer,accuracy,comprehensiveness\nAsthma,some model,R1,3.5,2\n",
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
    "study study.toml --yes --no-pilot",
    "verify claims.csv",
    "reviews import ratings.csv",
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
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(home.rglob("*")):
                if path.is_file() and path.suffix != ".lock":
                    archive.write(path, path.relative_to(home))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
