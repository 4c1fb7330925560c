"""Linear models: regression, logistic and softmax regression, and the linear SVM."""
