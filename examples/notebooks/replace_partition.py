# Databricks notebook source
"""Replaces one day of a Delta table in a single commit, so the day is safe to run again."""
from datetime import date

from pyspark.sql import functions as F

# Parsing it makes sure that only a date goes into the predicate below.
day = date.fromisoformat(dbutils.widgets.get("millrace_date"))
start, end = (F.to_timestamp(F.lit(dbutils.widgets.get(name))) for name in ("millrace_start", "millrace_end"))
target = dbutils.widgets.get("target") + ("_shadow" if dbutils.widgets.get("millrace_shadow") == "true" else "")

prices = (
    spark.table(dbutils.widgets.get("source"))
    .where((F.col("traded_at") >= start) & (F.col("traded_at") < end))
    .groupBy("symbol")
    .agg(F.max_by("price", "traded_at").alias("close"), F.sum("size").alias("volume"))
    .withColumn("date", F.lit(day))
)

# Readers see the old day or the new one, and every other day is left as it is.
(
    prices.write.format("delta")
    .mode("overwrite")
    .option("replaceWhere", f"date = DATE'{day.isoformat()}'")
    .partitionBy("date")
    .saveAsTable(target)
)
