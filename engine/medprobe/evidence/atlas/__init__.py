"""The atlas: cited facts of everyday medicine, which a model read from reference pages."""
