"""The study's answer in a few sentences, written from the data by rule."""
