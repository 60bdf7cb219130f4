"""`tersely download`: get ready for a closed network."""

import tersely
from tersely.cli.terminal import say


def download() -> None:
    """Fetch all that Tersely needs to run with no network.

    The files go into TERSELY_HOME, which is by default the user's cache folder.
    """
    from tersely.decoders import warm_up
    from tersely.discourse import wordnet
    from tersely.home import home
    from tersely.methods import NAMES
    from tersely.syntax import spacy_model

    spacy_model.download()
    wordnet.download()
    say("Compiling the decoders.")
    warm_up()
    # Proves that the models load, and compiles what each method has of its own.
    for method in NAMES:
        tersely.compress("The old bridge over the river will close on Monday.", method=method, rate=0.5)
    say(f"Ready to work with no network. The files are in {home()}")
