"""The shipped parser on CCP's photos 1-100, shrunk to 128 x 64."""

import statistics

import cv2
import numpy as np

from benchmarks.shared import table
from benchmarks.timing import milliseconds
from reid_sdk import LABEL_IDS, LABELS, Crop, Crops, Registry
from reid_sdk.core.labels import CROP_SIZE
from reid_sdk_plugins.parsers.builtin import TOO_SMALL
from training import ccp
from training.segmentation import iou_per_class


def main() -> None:
    merged = np.array([LABEL_IDS[TOO_SMALL.get(label, label)] for label in LABELS], np.uint8)
    crops, truth = [], []
    for number in ccp.VALIDATION:
        picture, labels = ccp.person(number)
        crops.append(Crop(cv2.resize(picture, CROP_SIZE, interpolation=cv2.INTER_AREA)))
        truth.append(cv2.resize(merged[labels], CROP_SIZE, interpolation=cv2.INTER_NEAREST_EXACT))
    parser = Registry().parser
    iou = iou_per_class(np.asarray(parser.parse(Crops(crops))), np.stack(truth), LABELS)
    table("IoU", ("Mean", *iou), [[statistics.mean(iou.values()), *iou.values()]])
    print(f"\n{milliseconds(lambda: parser.parse(Crops(crops))) / len(crops):.2f} ms an image on one core")


if __name__ == "__main__":
    main()
