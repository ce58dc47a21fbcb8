"""`verify` for relation models: which of the facts does the text state?"""
