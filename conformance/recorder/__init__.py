"""Plays isrlab scenarios on real Apache Kafka and writes down what happened."""
