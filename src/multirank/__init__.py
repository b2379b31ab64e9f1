"""One ranking from several binary labels.

Names are imported on first use, because scikit-learn and LightGBM take far longer to load than most calls.
`__init__.pyi` lists them, for this module and for type checkers alike.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
