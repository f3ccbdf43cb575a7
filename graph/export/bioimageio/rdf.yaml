# Written by striate.
type: model
format_version: 0.5.7
name: {{quote (print "striate " .Model)}}
description: The orientation of fibres and edges at each pixel, in degrees, and the confidence that the pixel is on one.
tags: [orientation, fibres, 2d, onnx]
{{- with .Choices.Authors}}
authors:
{{- range .}}
  - name: {{quote .}}
{{- end}}
{{- end}}
{{- with .Choices.License}}
license: {{quote .}}
{{- end}}
cite:
  - text: "The network's layout: Ronneberger, Fischer and Brox (2015), U-Net: Convolutional Networks for Biomedical Image Segmentation"
    url: https://arxiv.org/abs/1505.04597
documentation: README.md
inputs:
  - id: image
    description: Raw values, at any gain and offset. NaN marks a pixel that holds no measurement.
    axes:
      - {type: batch}
      - {type: space, id: "y", size: {min: 3, step: 1}}
      - {type: space, id: x, size: {min: 3, step: 1}}
      - {type: channel, channel_names: [{{if .Choices.RGB}}red, green, blue{{else}}grey{{end}}]}
    data: {type: float32}
    test_tensor: {source: image.npy, sha256: {{quote (index .SHA256 "image.npy")}}}
outputs:
{{- range .Outputs}}
  - id: {{.}}
    {{- if eq . "angle"}}
    description: Degrees from 0 up to 180, counter-clockwise from horizontal. NaN where there is no angle.
    {{- else}}
    description: From 0 to 1, that the pixel is on a fibre or an edge.
    {{- end}}
    axes:
      - {type: batch}
      - {type: space, id: "y", size: {tensor_id: image, axis_id: "y"}}
      - {type: space, id: x, size: {tensor_id: image, axis_id: x}}
    data: {type: float32}
    test_tensor: {source: {{.}}.npy, sha256: {{quote (index $.SHA256 (print . ".npy"))}}}
{{- end}}
weights:
  onnx: {source: model.onnx, sha256: {{quote (index .SHA256 "model.onnx")}}, opset_version: {{.Opset}}}
